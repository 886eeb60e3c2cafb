// The ledger's part for one cluster and the jobs of its pods, as the committed ticks have left it.
#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/cluster/ledger.hpp"
#include "core/job/ledger.hpp"
#include "core/model/event.hpp"
#include "kubernetes/ticket.hpp"

namespace weir {
struct ImageView;
}

namespace weir::kubernetes {

struct Tracked {
  JobLedger ledger;
  Ticket ticket;
  std::map<AttemptId, DecisionId> commands;  // The unanswered ones, by leg.
  std::optional<JobKey> evicted_for;

  [[nodiscard]] const JobSpec& spec() const { return *ledger.spec(); }
  /// A submit of the job with this change.
  template <typename Edit>
  [[nodiscard]] Event update(Edit edit) const {
    auto changed = std::make_shared<JobSpec>(spec());
    changed->demand.burst_room = {};  // Admission fills it in.
    edit(*changed);
    return {.payload = Submit{std::move(changed)}};
  }
  /// Whether the task runs or still may.
  [[nodiscard]] bool is_open(std::int32_t task) const {
    return !ledger.outcome() && ledger.task(task).phase != TaskPhase::ended;
  }
};

/// The task that stands for a pod.
struct Seat {
  JobKey job;
  std::int32_t task = 0;
};

class Books {
 public:
  explicit Books(std::string cluster) : name_(std::move(cluster)) {}
  Books(std::string cluster, const ImageView& state);

  void apply(const Effect& effect);

  [[nodiscard]] const ClusterLedger& cluster() const { return cluster_; }
  [[nodiscard]] const Tracked* find(const JobKey& job) const;
  /// In no order.
  [[nodiscard]] const absl::node_hash_map<JobKey, Tracked>& jobs() const { return jobs_; }
  /// Where several jobs name a pod, the latest has taken it over.
  [[nodiscard]] const Seat* seat_of(const std::string& uid) const;
  /// The jobs that have a command to be answered.
  [[nodiscard]] const std::set<JobKey>& commanded() const { return commanded_; }

  // What has changed since the last call.
  std::set<JobKey> take_changed_jobs() { return std::exchange(changed_jobs_, {}); }
  std::set<std::string> take_unseated() { return std::exchange(unseated_, {}); }
  /// For commands about other jobs on Kubernetes' nodes, which no one else would answer.
  std::vector<Ack> take_answers() { return std::exchange(answers_, {}); }

 private:
  void enter(Tracked& job, Ticket ticket);
  void note_command(const Effect& effect, Tracked& job);
  void note_hold(const JobKey& holder, const Hold& hold);
  void answer_stranger(const std::string& node, DecisionId id, bool release);
  void retire(const JobKey& key);

  std::string name_;
  ClusterLedger cluster_;
  absl::node_hash_map<JobKey, Tracked> jobs_;
  absl::node_hash_map<std::string, Seat> seats_;
  std::set<JobKey> commanded_;
  std::set<JobKey> changed_jobs_;
  std::set<std::string> unseated_;
  std::vector<Ack> answers_;
};

}  // namespace weir::kubernetes
