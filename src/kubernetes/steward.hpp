// Compares a job with its pods: carries out its commands, and reports what became of them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "kubernetes/binder.hpp"
#include "kubernetes/usher.hpp"

namespace weir::kubernetes {

/// It goes by what is, never by what happened, so it picks up wherever a fault has left things.
class Steward {
 public:
  Steward(Scene& scene, Gangs& gangs, Usher& usher, Binder& binder)
      : scene_(scene), gangs_(gangs), usher_(usher), binder_(binder) {}

  void tend(const JobKey& key);
  /// Says that the commands which were open at the last call too are still being worked on. That
  /// leaves out an eviction which is stuck, so that the engine looks for other victims.
  void ask_for_time();

 private:
  /// One task of a job. A pod is null once it has gone, has ended or has another job.
  struct Duty {
    const Tracked& job;
    std::int32_t task = 0;
    bool open = false;
    const Pod* pod = nullptr;
    const Pod* leaving = nullptr;
    std::optional<AttemptId> live;
    std::optional<AttemptId> target;  // Of a migration that has yet to cut over.
    std::vector<AttemptId> given_up;

    [[nodiscard]] const std::string& uid() const {
      return job.ticket.pods.at(static_cast<std::size_t>(task));
    }
    [[nodiscard]] const Attempt& attempt(AttemptId leg) const {
      return job.ledger.attempts().at(leg);
    }
  };

  [[nodiscard]] Duty duty_of(const Tracked& job, std::int32_t task) const;
  [[nodiscard]] const Booking& booking_of(const Duty& duty, AttemptId leg) const;
  /// Whether an unbound pod is no longer the one that the job was made for.
  bool is_outdated(const Duty& duty);
  bool must_cancel(const std::vector<Duty>& duties);
  void allow_preemption(const Duty& duty);
  void ack(const Duty& duty, AttemptId leg, std::string error = {});
  void finish(const Duty& duty);

  void tend_release(const Duty& duty, AttemptId leg);
  /// Returns whether the release has to wait for the pod.
  bool clear_away(const Duty& duty, AttemptId leg, const Pod& pod);
  [[nodiscard]] bool is_still_wanted(const Duty& duty, AttemptId leg) const;
  void tend_bound(const Duty& duty);
  void tend_unbound(const Duty& duty);

  // In steward_moves.cpp.
  void look_after_leaving(const Duty& duty);
  void tend_move(const Duty& duty, AttemptId target);
  void prepare_move(const Duty& duty, AttemptId target);
  void make_way(const Duty& duty, AttemptId target);
  void bind_replacement(const Duty& duty, AttemptId target);

  Scene& scene_;
  Gangs& gangs_;
  Usher& usher_;
  Binder& binder_;
  std::optional<std::set<DecisionId>> lasting_;  // None at first: what is inherited may be old.
  std::set<DecisionId> stuck_;
  std::map<DecisionId, Duration> vacant_since_;  // By CUTOVER.
};

}  // namespace weir::kubernetes
