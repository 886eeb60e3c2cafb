// The waiting work, in classes of jobs that would fare alike.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/cluster/order.hpp"
#include "core/fleet/lanes.hpp"
#include "core/job/messages.hpp"
#include "core/model/tick.hpp"

namespace weir {

/// Why a job's tasks stay in the queue.
struct Setback {
  JobStatus verdict;
  Reliefs reliefs = only(Relief::fleet);
  std::optional<PoolId> full_pool;  // Where set, it is this pool's quota that stops it.
  bool for_want_of_room = false;    // The end of other tasks could cure it.
  bool personal = false;            // It says nothing of the other jobs of its class.
};

/// A class that found no place is set aside whole, and costs nothing until something that it
/// lacked has grown or one of its jobs has changed.
class Queue {
 public:
  /// Is given the first job of a class.
  using Test = std::function<bool(JobId, const Wants&)>;

  Queue(const Pools& pools, const Context& context)
      : pools_(pools), context_(context), lanes_(pools) {}

  /// None takes the job out. Otherwise its class is reopened, and it is owed a verdict.
  void update(JobId job, std::optional<Wants> wants);
  /// Forms the classes anew for a changed tree of pools, or other conditions.
  void regroup();
  /// The same for one job, whose conditions the time has changed.
  void reclass(JobId job);
  /// While these are on offer, the classes that they could help are open too. This takes no time,
  /// so the offer can be narrowed as soon as the room is taken.
  void offer(Reliefs reliefs) { offered_ = reliefs; }
  /// Opens the classes that these could help, also those that were tried in this tick.
  void reopen(Reliefs reliefs);
  /// Opens the classes that are stopped by the quota of this leaf, or of a pool above it.
  void reopen(PoolId leaf);
  /// Has the job's class tried again, if the job waits.
  void reopen_job(JobId job);
  /// Opens every class, and leaves nothing of past misses that could change a decision.
  void forget_setbacks();
  /// Opens the classes that lack room and pass the test, and lets them plan.
  void reopen_to_plan(const Test& test);

  /// Whether any class is open.
  [[nodiscard]] bool has_work() const { return lanes_.any_open(offered_); }
  [[nodiscard]] std::size_t waiting_jobs() const { return waiting_jobs_; }
  /// With those that wait for a parent, or for the rest of their gang.
  [[nodiscard]] std::size_t all_jobs() const { return entries_.size(); }
  /// How many of its tasks stand in the queue.
  [[nodiscard]] std::size_t waiting(JobId job) const;
  [[nodiscard]] const Wants& wants(JobId job) const { return entries_.at(job).wants; }
  /// Why its class is set aside; null if it is open.
  [[nodiscard]] const Setback* setback_of(JobId job) const {
    return class_of(job).blocked ? &class_of(job).setback : nullptr;
  }
  [[nodiscard]] bool has_homes(JobId job) const { return !entries_.at(job).homes.empty(); }
  /// Whether it is new at the head of its class, or was let plan, and has not missed since.
  [[nodiscard]] bool plan_is_due(JobId job) const { return class_of(job).plan_due; }
  /// Before this, no job of its class asks for a hold again.
  EngineTime& next_hold(JobId job) { return class_of(job).next_hold; }
  /// Whether another pool has an open class.
  [[nodiscard]] bool has_rivals(JobId job) const {
    return lanes_.any_open_beside(class_of(job).leaf, offered_);
  }
  /// Equal for jobs that differ only in their pool and their priority.
  [[nodiscard]] std::uint64_t shape_of(JobId job) const {
    return entries_.at(job).kind.value().first->second.number;
  }
  [[nodiscard]] std::optional<std::int32_t> top_priority() const;

  /// Takes out the first job of the open classes. Every job taken has to be put back.
  JobId take();
  /// It holds at most `most_tasks`, or as many as must go together; or all, if any has a home.
  [[nodiscard]] Order order_of(JobId job, std::size_t most_tasks) const;
  /// For a job that was not tried.
  void put_back(JobId job);
  /// For a job whose attempts, some of an order's, found places in `cluster`.
  void put_back(JobId job, std::span<const AttemptId> placed, const std::string& cluster,
                EngineTime now);
  /// For a job that found no place. Its class is set aside.
  void put_back(JobId job, Setback setback);
  /// If its shape has just missed in another pool, as its own class did last, this sets the class
  /// aside untried. After many such, it does so for all of them that do not pass `would_plan`.
  bool put_back_if_hopeless(JobId job, const Test& would_plan);

  /// Ends the tick's offer; a class that it opened and that was not tried stays open. Returns the
  /// jobs that have yet to hear why they wait.
  std::map<JobId, JobStatus> close();

 private:
  struct Class {
    PoolId leaf = 0;
    std::set<Rank> jobs;
    std::size_t members = 0;  // Also those that are taken out.
    std::set<JobId> untold;
    bool blocked = false;
    bool judged = false;  // Blocked in this tick, so that no offer opens it.
    bool plan_due = true;
    EngineTime next_hold;
    bool fresh = true;           // It has changed since it last missed by itself.
    Setback setback;             // The last.
    Reason told = Reason::none;  // What the jobs not in `untold` have heard.
  };
  struct Shape {
    std::uint64_t number = 0;
    // Of the last round in which it had a miss.
    std::uint64_t missed_in = 0;
    int misses = 0;
    Reason reason = Reason::none;
    Reliefs reliefs;
    std::map<std::pair<PoolId, bool>, Class> classes;  // By leaf, and whether they are preemptible.
  };
  /// The demand with its conditions, how many go together, their cluster, their duration or its
  /// magnitude, the job if it is in a class of its own, and whether it preempts.
  using Shapes =
      std::map<std::tuple<Demand, std::int32_t, std::string, std::int64_t, JobId, bool>, Shape>;
  struct Entry {
    Wants wants;
    std::map<std::int32_t, std::int32_t> next_attempts;  // Of the touched tasks that wait.
    std::map<std::int32_t, std::string> homes;           // Of some of those.
    bool alone = false;
    std::optional<std::pair<Shapes::iterator, Class*>> kind;  // While enough of its tasks wait.

    [[nodiscard]] std::size_t waiting() const;
    [[nodiscard]] Rank rank(JobId job) const;
  };

  [[nodiscard]] Class& class_of(JobId job) const { return *entries_.at(job).kind.value().second; }
  void join(JobId job, Entry& entry);
  void leave(JobId job, Entry& entry);
  void open(Class& kind);
  void set_aside(Class& kind);
  /// Every change to a class's first job, or to its being blocked, goes through here.
  template <typename Edit>
  void edit(Class& kind, Edit change);

  const Pools& pools_;
  const Context& context_;
  absl::node_hash_map<JobId, Entry> entries_;
  Shapes shapes_;
  std::uint64_t last_shape_ = 0;
  std::uint64_t round_ = 1;  // Rises when there may be more room.
  std::size_t waiting_jobs_ = 0;
  std::map<std::int32_t, std::int64_t> priorities_;  // How many of those jobs have each.
  Lanes lanes_;
  Reliefs offered_;
  std::optional<PoolId>
      turn_;  // A pool keeps its turn until it has a place, or nothing left to try.
  // Their order reaches no decision: the verdicts are sorted anew.
  std::set<Class*> judged_;
  std::map<PoolId, std::set<Class*>> stopped_by_;
};

}  // namespace weir
