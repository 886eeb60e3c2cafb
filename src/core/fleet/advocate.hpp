// Decides which waiting jobs may have room made for them, and keeps their holds.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "core/fleet/accounts.hpp"
#include "core/fleet/queue.hpp"
#include "core/fleet/recorder.hpp"

namespace weir {

/// Planning costs the size of a cluster, so a job plans when it comes to the head of its class, and
/// after that only at reviews: `preemption.interval` after a change, or when a time has come.
class Advocate {
 public:
  Advocate(Queue& queue, Accounts& accounts, Recorder& recorder, const Context& context)
      : queue_(queue), accounts_(accounts), recorder_(recorder), context_(context) {}

  /// Holds a review if one is due. It waits while the last tick has left work, which reviews
  /// could otherwise put off for ever. With `anew`, all is as after a restore.
  void begin(bool anew, bool work_is_left);
  void end();
  /// The next review, if it could evict or move. Any other waits for a tick that comes anyway.
  [[nodiscard]] std::optional<EngineTime> wake() const;

  /// What the job's pools admit now.
  Quota quota(const Wants& wants);
  /// Null unless there is a hold that the job might pass.
  std::shared_ptr<const Rights> rights_to_pass(const JobSpec& job);
  /// Whether the job would plan if it missed now.
  bool would_plan(JobId job, const Wants& wants);
  Petition petition(JobId job);

  /// Returns whether it changed anything; the jobs and clusters have then to hear of it.
  bool take_up(JobId job, const Petition& petition, const std::string& cluster,
               std::optional<Proposal> proposal);
  void look_again_for_moves();

  /// After places were granted: the hold shrinks by as many. Returns whether the job had one.
  bool use_hold(JobId job, std::span<const Effect> placed, const std::string& cluster);
  /// Holds room for a job that waits for a better hour or, with no places, ends that. Returns
  /// whether
  /// it changed anything; the jobs and clusters have then to hear of it.
  bool defer(JobId job, const std::string& cluster, Hold hold);
  /// Ends the hold of a job that no longer waits as it did.
  void check_hold(JobId job, const JobKey& key);
  /// Gives a job with a hold the verdict that says so, and notes when it may next plan.
  void amend(JobId job, Setback& setback);

  /// Whether room that was held has been given up since the last call.
  bool take_freed() { return std::exchange(freed_, false); }

 private:
  struct Leave {
    bool evict = false;
    bool wait = false;
    bool replace = false;
    bool move = false;

    [[nodiscard]] bool any() const { return evict || wait || replace || move; }
  };
  /// What makes plans come out alike: the shape, and for evictions the parent of the pool.
  using Likeness = std::pair<std::uint64_t, std::optional<PoolId>>;

  [[nodiscard]] bool defragments() const;
  [[nodiscard]] std::int64_t free_slots() const;
  [[nodiscard]] bool may_wait(JobId job, const Wants& wants) const;
  Leave leave_for(JobId job, const Wants& wants);
  [[nodiscard]] bool is_due(const HeldFor& held, const Wants& wants) const;
  [[nodiscard]] PoolId parent_of(const JobSpec& job) const;
  [[nodiscard]] std::int64_t most_planned(const Wants& wants) const;
  /// Until when it evicts nobody on the nodes that have refused it.
  [[nodiscard]] std::optional<EngineTime> pardon_of(const Wants& wants) const;
  Rights rights_of(const JobSpec& job);
  void complete(Proposal& proposal, const Wants& wants) const;
  void set_hold(const std::shared_ptr<const JobSpec>& job, const std::string& cluster, Hold hold);
  void note_times(JobId job, const Wants& wants);
  void review_at(EngineTime time, bool could_evict);

  Queue& queue_;
  Accounts& accounts_;
  Recorder& recorder_;
  const Context& context_;
  std::optional<EngineTime> review_;
  std::optional<EngineTime> wake_;  // A review before this looks only at holds.
  bool freed_ = false;
  // Of the tick in progress.
  std::set<JobId> planned_;
  std::set<Likeness> fruitless_;
  std::set<std::uint64_t> beyond_moves_;  // Shapes.
};

}  // namespace weir
