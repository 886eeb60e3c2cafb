// The fleet's part of the ledger: who owns what, unanswered commands, and runs that have ended.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/fleet/kin.hpp"
#include "core/forecast/tracker.hpp"
#include "core/model/effect.hpp"
#include "core/objectives/tariffs.hpp"
#include "core/overflow/rentals.hpp"

namespace weir {

struct HeldFor {
  std::shared_ptr<const JobSpec> job;
  std::string cluster;
  Hold hold;

  WEIR_FIELDS(job, cluster, hold)
};

struct Command {
  JobId job = 0;
  AttemptId attempt;
  bool release = false;
  std::optional<Step> step;  // Of a migration. With neither, it is a `place`.

  bool operator==(const Command&) const = default;

  WEIR_FIELDS(job, attempt, release, step)
};

class FleetLedger {
 public:
  void apply(const Effect& effect, EngineTime now);

  // Each of these returns null where there is none.
  [[nodiscard]] const NodeSpec* find_node(const std::string& name) const;
  [[nodiscard]] const SharedLinkSpec* find_link(const std::string& name) const;
  [[nodiscard]] const JobId* find_job(const JobKey& key) const;
  [[nodiscard]] const JobState* find_ended(const JobKey& key) const;
  [[nodiscard]] const Command* find_command(DecisionId id) const;
  [[nodiscard]] const HeldFor* find_hold(const JobKey& key) const;

  [[nodiscard]] JobId id_of(const JobKey& key) const { return job_ids_.at(key); }
  [[nodiscard]] const std::shared_ptr<const JobSpec>& job(JobId id) const { return jobs_.at(id); }
  /// The id under which this very command is still unanswered, if it is.
  [[nodiscard]] std::optional<DecisionId> id_of(const Command& command) const;
  [[nodiscard]] bool migration_paused() const { return migration_paused_; }
  [[nodiscard]] std::int64_t node_count() const { return std::ssize(nodes_); }
  [[nodiscard]] bool has_migratable_jobs() const { return migratable_jobs_ > 0; }
  /// In no order.
  [[nodiscard]] const auto& shared_links() const { return links_; }
  [[nodiscard]] const Kin& kin() const { return kin_; }
  [[nodiscard]] const Tariffs& tariffs() const { return tariffs_; }
  [[nodiscard]] const Rentals& rentals() const { return rentals_; }
  /// Of the live services that have reported one.
  [[nodiscard]] const std::map<JobKey, Tracker>& loads() const { return loads_; }
  [[nodiscard]] std::int64_t deferred_jobs() const { return deferred_jobs_; }
  [[nodiscard]] const std::map<JobKey, HeldFor>& holds() const { return holds_; }
  /// Whether a task of it has been evicted three times while no job or node has come, changed or
  /// gone.
  [[nodiscard]] bool is_restless(const JobKey& job) const { return restless_.contains(job); }
  /// The resources whose reservations were last said to be shrunk.
  [[nodiscard]] const std::set<std::string>& shrunk() const { return shrunk_; }
  /// Every cluster that has been named, with its number of nodes.
  [[nodiscard]] const std::map<std::string, std::size_t>& clusters() const { return clusters_; }
  /// How many runs ended at or before `time`, or are more than can be remembered.
  [[nodiscard]] std::int64_t runs_to_forget(EngineTime time) const;

  // These cost the size of the fleet, and are in a canonical order.
  [[nodiscard]] std::vector<JobId> all_jobs() const;
  [[nodiscard]] std::vector<std::string> all_nodes() const;
  [[nodiscard]] std::vector<DecisionId> unanswered() const;
  [[nodiscard]] std::string describe() const;

  WEIR_FIELDS(clusters_, nodes_, links_, jobs_, last_job_, migration_paused_, commands_, ended_,
              ended_order_, holds_, shrunk_, evictions_, restless_, tariffs_, rentals_, loads_)
  void reindex();

 private:
  /// Fills in the command's job.
  void set_command(const Effect& effect, Command command);
  void index(JobId id, const JobSpec& job);
  void unindex(JobId id, const JobSpec& job);
  void count_evictions(const Effect& effect);
  void set_hold(const Effect& effect, const RoomHeld& held);
  void clear_command(const JobKey& job, AttemptId attempt);
  void retire(const JobKey& key, JobState outcome, EngineTime now);

  std::map<std::string, std::size_t> clusters_;
  absl::flat_hash_map<std::string, std::shared_ptr<const NodeSpec>> nodes_;
  absl::flat_hash_map<std::string, SharedLinkSpec> links_;
  absl::flat_hash_map<JobKey, JobId> job_ids_;
  absl::flat_hash_map<JobId, std::shared_ptr<const JobSpec>> jobs_;
  JobId last_job_ = 0;
  bool migration_paused_ = false;
  absl::flat_hash_map<DecisionId, Command> commands_;
  absl::flat_hash_map<std::pair<JobId, AttemptId>, DecisionId> command_ids_;
  absl::flat_hash_map<JobKey, JobState> ended_;
  std::deque<std::pair<EngineTime, JobKey>> ended_order_;
  std::map<JobKey, HeldFor> holds_;
  std::set<std::string> shrunk_;
  std::map<std::pair<JobKey, std::int32_t>, std::int32_t> evictions_;  // By task.
  std::set<JobKey> restless_;
  Tariffs tariffs_;
  Rentals rentals_;
  std::map<JobKey, Tracker> loads_;
  Kin kin_;
  std::int64_t migratable_jobs_ = 0;
  std::int64_t deferred_jobs_ = 0;
};

}  // namespace weir
