// The state of the fleet actor. It leads each tick through its phases, a round of messages at a
// time.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/fleet/cluster_alarms.hpp"
#include "core/fleet/dispatcher.hpp"
#include "core/fleet/image.hpp"
#include "core/fleet/router.hpp"
#include "core/overflow/provisioner.hpp"

namespace weir {

/// Requests that may be served at the same time. Each job and each cluster has at most one.
struct Round {
  std::vector<std::pair<JobId, JobRequest>> jobs;
  ClusterRequests clusters;

  [[nodiscard]] bool empty() const { return jobs.empty() && clusters.empty(); }
};

/// In the order of the round's requests, however they arrived. That makes a tick deterministic.
struct Replies {
  std::vector<JobReply> jobs;
  std::vector<ClusterReply> clusters;
};

/// Call one of the `begin` functions, then `next` until it returns an empty round.
class Fleet {
 public:
  Fleet() = default;
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;

  void begin_tick(std::shared_ptr<const Tick> tick);
  void begin_restore(std::shared_ptr<const Tick> tick, std::vector<Effect> effects);
  /// The actors take their parts out of the image.
  void begin_load(const std::shared_ptr<Image>& image);
  void begin_view();
  void begin_inspection();

  /// Takes the replies to the last round; none on the first call.
  Round next(Replies replies);

  /// The view or the inspection that was asked for, and otherwise an outcome.
  using Result = std::variant<Outcome, Inspection, ImageView>;
  Result take_result();

  // For a mirror, between ticks.
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const FleetLedger& ledger() const { return recorder_.ledger(); }
  const Accounts& settled_accounts() {
    accounts_.pools().refresh();
    return accounts_;
  }

 private:
  /// Each takes the replies to the phase before it, and returns its own round.
  enum class Phase : std::uint8_t {
    wake_jobs,
    update_clusters,
    begin_placing,
    place,
    interlude,
    close,
    aftermath,
    restore_until_samples,
    restore_rest,
    end_restore,
    ask,
    end_answer,
    done
  };

  void set_policy(const Policy& policy);
  void enter(std::shared_ptr<const Tick> tick);
  Round run_phase(Replies replies);
  Round wake_jobs();
  Round update_clusters();
  void begin_placing();
  Round place(std::vector<ClusterReply> replies);
  void restore(Effect effect);
  Round restore_until_samples();
  /// For every job, and every cluster.
  void ask_all(JobRequest::Mode mode, const ClusterRequest& request);
  void absorb_answers(Replies replies);
  Outcome take_outcome();

  /// The jobs' mail or else the clusters'; none once all is delivered.
  Round deliver();
  Round post_to_jobs(JobRequest::Mode mode);
  ClusterRequests post_to_clusters(bool restoring, bool review = false);
  void wake_due_clusters();
  /// Adds to the tick's first update of the clusters the review of their loans.
  void ask_lenders(ClusterRequests& requests);
  [[nodiscard]] Wakeup next_wakeup();
  void absorb(Replies replies);
  void absorb_job(JobId job, JobReply reply);
  void absorb_cluster(const std::string& cluster, ClusterReply reply);

  Context context_{.policy = std::make_shared<const Policy>()};
  std::uint64_t epoch_ = 0;
  Recorder recorder_;
  Router router_{recorder_};
  Accounts accounts_;
  Queue queue_{accounts_.pools(), context_};
  Advocate advocate_{queue_, accounts_, recorder_, context_};
  Deferrals deferrals_{queue_, recorder_.ledger(), context_};
  Dispatcher dispatcher_{queue_, accounts_, advocate_, deferrals_, recorder_, context_};
  Provisioner provisioner_{queue_, recorder_, context_};
  bool carried_over_ = false;
  bool plan_anew_ = false;                         // The next tick lets every class plan.
  std::set<std::pair<EngineTime, JobId>> timers_;  // Each job's first.
  absl::flat_hash_map<JobId, EngineTime> timer_of_;
  std::set<JobId> homeless_;  // Daemons that have yet to hear that no node matches.
  ClusterAlarms review_alarms_;
  ClusterAlarms lending_alarms_;  // Of the leased clusters.

  // Of the tick in progress.
  std::shared_ptr<const Tick> tick_;
  Phase phase_ = Phase::done;
  bool live_ = false;
  std::optional<PoolTree> pools_before_;  // If it has changed the pools.
  std::vector<Effect> restoring_;
  NodeNews node_news_;
  std::vector<JobId> asked_jobs_;
  std::vector<std::string> asked_clusters_;
  Round question_;  // Of a load, a view or an inspection, which take one round.
  std::optional<Result> answer_;
};

}  // namespace weir
