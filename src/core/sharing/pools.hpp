// What each pool uses and wants, and what that entitles it to.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/model/job.hpp"
#include "core/sharing/division.hpp"
#include "core/sharing/pool_tree.hpp"

namespace weir {

/// Tasks of one description, by what they are doing.
struct TaskCounts {
  std::int64_t staying = 0;  // Booked.
  std::int64_t leaving = 0;  // Booked, and being released.
  std::int64_t waiting = 0;
  // Of those that wait, the ones that room is held for.
  std::int64_t claimed = 0;   // By preemption.
  std::int64_t promised = 0;  // For having waited long.

  bool operator==(const TaskCounts&) const = default;
};

/// One resource in one pool, with all that is beneath it.
struct Figures {
  // As in TaskCounts.
  Sum staying = 0;
  Sum leaving = 0;
  Sum claimed = 0;
  Sum promised = 0;
  Sum pinned = 0;  // Booked or held for work that cannot be preempted.
  /// In a leaf, what is pinned. Above, the sum of each child's, or of its reservation if greater.
  Sum committed = 0;
  Sum wanted = 0;  // In a leaf, what stays or waits. Above, the sum of the children's demands.
  bool short_of = false;  // Whether its children want more than it has to divide.
  double part = 0;        // Of its parent's amount, while the parent is short.
};

/// Lower goes first.
struct Turn {
  enum class Tier : std::uint8_t { owed, sharing, shareless };

  Tier tier = Tier::sharing;
  double excess = 0;  // Over its reservation, as a part of the fleet, for each unit of share.

  auto operator<=>(const Turn&) const = default;
};

class Pools {
 public:
  explicit Pools(PoolTree tree = PoolTree{});

  /// What the nodes that take work have in all.
  void set_supply(const Amounts& supply);
  /// Adds the tasks to the job's pool; `sign` -1 takes them out again.
  void charge(const JobSpec& job, const TaskCounts& counts, std::int64_t sign = 1);
  /// Divides anew where demand has changed. `fair_part` and `Rights` need this first.
  void refresh();

  [[nodiscard]] const PoolTree& tree() const { return tree_; }
  [[nodiscard]] const Figures& figures(PoolId pool, ResourceId resource) const {
    return states_[pool].figures[resource];
  }
  [[nodiscard]] Sum supply(ResourceId resource) const { return supply_[resource]; }
  /// Where the reservations total more than the supply, all shrink in proportion.
  [[nodiscard]] double reservation(PoolId pool, ResourceId resource) const;
  /// What it stays with or waits for, capped by the limits from the leaves up.
  [[nodiscard]] Sum demand(PoolId pool, ResourceId resource) const;
  /// Its entitlement as far as it has demand for it.
  [[nodiscard]] double fair_part(PoolId pool, ResourceId resource) const;
  /// With its part of what nobody wants. Costs the size of the pools above it.
  [[nodiscard]] double entitlement(PoolId pool, ResourceId resource) const;
  /// Whether some pool has more of the resource than its fair part. Valid after `refresh`.
  [[nodiscard]] bool overdrawn(ResourceId resource) const { return overdrawn_[resource]; }

  /// Whether it has no more of any resource than it reserves.
  [[nodiscard]] bool keeps_to_reservation(PoolId pool) const;
  /// Whether every reservation could still be met with no eviction, beside so many more tasks.
  [[nodiscard]] bool leaves_reservations(const JobSpec& job, std::int64_t tasks) const;
  /// Whether some pool does not. Valid after `refresh`.
  [[nodiscard]] bool any_borrows() const { return any_borrows_; }

  /// Among its siblings. The order in which max-min fairness would hand out more.
  [[nodiscard]] const Turn& turn(PoolId pool) const { return states_[pool].turn; }
  /// Whether a task in the leaf that can be preempted has a lower priority.
  [[nodiscard]] bool runs_below(PoolId leaf, std::int32_t priority) const;
  /// How often a pool has divided a resource so far: the measure of the work.
  [[nodiscard]] std::uint64_t divisions() const { return divisions_; }

 private:
  struct State {
    std::vector<Figures> figures;
    Turn turn;
    std::int32_t owed_children = 0;
    std::map<std::int32_t, std::int64_t> preemptible;  // Of a leaf: tasks by priority.
  };

  Figures& at(PoolId pool, ResourceId resource) { return states_[pool].figures[resource]; }
  /// What the pool has, is promised or reserves, with `more` in `leaf`.
  [[nodiscard]] double spoken_for(PoolId pool, PoolId leaf, const Portion& more) const;
  void want(PoolId leaf, ResourceId resource, Sum more);
  void commit(PoolId leaf, ResourceId resource, Sum more);
  [[nodiscard]] std::vector<Stake> stakes(PoolId pool, ResourceId resource) const;
  void redivide(PoolId pool, ResourceId resource);
  /// Returns whether the set of scarce resources has changed.
  bool find_scarce();
  void set_turn(PoolId pool);
  void set_all_turns();

  PoolTree tree_;
  std::vector<State> states_;
  std::vector<Sum> supply_;
  std::vector<bool> scarce_;  // By resource: more is wanted than there is.
  std::vector<bool> overdrawn_;
  std::set<std::pair<PoolId, ResourceId>> dirty_;
  bool any_borrows_ = false;
  bool charged_ = false;  // Since the last refresh.
  std::uint64_t divisions_ = 0;
};

}  // namespace weir
