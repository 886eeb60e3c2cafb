// Lets a job with a deadline wait for a cleaner or cheaper hour.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include "core/cluster/messages.hpp"
#include "core/fleet/queue.hpp"
#include "core/fleet/recorder.hpp"
#include "core/model/agenda.hpp"
#include "core/objectives/timing.hpp"

namespace weir {

/// A job waits only while room is held for it, and starts as soon as any other job needs that room.
/// So no other job can make it late, and it keeps no capacity idle that is wanted. Nothing here is
/// stored: after a restore every deferred job is planned anew.
class Deferrals {
 public:
  Deferrals(Queue& queue, const FleetLedger& ledger, const Context& context)
      : queue_(queue), ledger_(ledger), context_(context) {}

  /// Has those jobs tried again whose plan is due, or may be outdated by the tick's events.
  void begin(const Tick& tick, bool anew);
  /// For a job that no longer waits.
  void forget(JobId job);

  /// The last time at which the job may start, if it may wait at all.
  [[nodiscard]] std::optional<WallTime> latest_start(JobId job) const;

  struct Plan {
    std::size_t bid = 0;
    std::optional<Hold> hold;  // None where it is to start now.
  };
  /// From the answers of `clusters` to the job's tentative order. None if no room is sure.
  std::optional<Plan> plan(JobId job, std::span<const std::string> clusters,
                           std::span<const ClusterReply> bids);

  /// From now on the job starts as any other would.
  void hurry(JobId job);
  /// The same for the deferred jobs whose holds are in the way.
  void hurry_where(const std::function<bool(const HeldFor&)>& in_the_way);

  /// And for those that the job has to be beside, or apart from.
  void hurry_peers_of(const JobSpec& job);

  [[nodiscard]] bool is_deferred(const JobKey& job) const;
  [[nodiscard]] std::optional<EngineTime> wake() const;

 private:
  [[nodiscard]] std::optional<Footprint> footprint_of(const JobSpec& job,
                                                      const std::vector<Placement>& places) const;
  const RateCourse& course_of(const std::string& cluster);

  Queue& queue_;
  const FleetLedger& ledger_;
  const Context& context_;
  Agenda<JobId, WallTime> reviews_;
  std::set<JobId> hurried_;
  std::map<std::string, RateCourse> courses_;  // Of the tick in progress.
};

}  // namespace weir
