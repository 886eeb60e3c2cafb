// Makes jobs of the pods that no job stands for.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kubernetes/gangs.hpp"

namespace weir::kubernetes {

class Usher {
 public:
  Usher(Scene& scene, Gangs& gangs, std::uint64_t epoch)
      : scene_(scene), gangs_(gangs), epoch_(epoch) {}

  /// Adds a pod that runs, or waits for a node, to those of this pass.
  void receive(const Pod& pod) { guests_.emplace(pod.uid, &pod); }
  /// A migration has evicted the job's pod, and awaits the next of its controller; or no longer.
  void await_replacement(const JobKey& job, std::optional<DecisionId> move);
  /// Returns the nodes on which pods are adopted.
  Names seat_all();

  void refuse(const std::string& uid, const Reject& reject);
  /// After a change of policy.
  void forget_refusals();

 private:
  struct Refused {
    std::string message;
    Duration until{};
  };

  /// A run is never used twice, so no job can be refused as one that has ended.
  JobKey next_key(const std::string& name);
  [[nodiscard]] const Refused* refusal_of(const Pod& pod);
  void adopt(const Pod& pod, Names& nodes);
  void admit(const Pod& pod);
  bool replaces(const Pod& pod, const Translation& translation);

  void submit(const std::vector<const Pod*>& pods, bool may_preempt = true);
  void form(const std::string& gang);
  [[nodiscard]] std::string why_gang_waits(const std::string& gang);

  Scene& scene_;
  Gangs& gangs_;
  std::uint64_t epoch_;
  std::uint64_t runs_ = 0;
  std::map<std::string, const Pod*> guests_;
  std::map<JobKey, DecisionId> vacancies_;
  std::map<std::string, Refused> refused_;
};

}  // namespace weir::kubernetes
