// How many more of a job's tasks its pools admit.
#pragma once

#include <cstdint>
#include <limits>

#include "core/sharing/pools.hpp"

namespace weir {

/// A job with tasks that wait, and how many of them have room held: its own hold is not in its way.
struct Waiter {
  const JobSpec* job = nullptr;
  TaskCounts held;
  bool has_evicted = false;
  bool restless = false;  // It keeps being evicted itself, and so evicts only for a reservation.
};

struct Quota {
  std::int64_t tasks = std::numeric_limits<std::int64_t>::max();
  // What stops one more.
  Reason reason = Reason::none;
  PoolId pool = PoolTree::root;
  Portion each;
  Sum bound = 0;
  Sum left = 0;
  Sum set_apart = 0;  // Of a reservation: what other children have reserved, and have not pinned.

  /// For a job that needs more tasks at once than are admitted.
  [[nodiscard]] JobStatus status(const PoolTree& tree, std::int64_t together) const;
};

/// Limits hold for all work, and reservations for work that cannot be preempted. `passed` are the
/// holds of other jobs that this one need not leave room for.
Quota quota_for(const Pools& pools, const Waiter& waiter, std::span<const Waiter> passed = {});

/// How many tasks the reservations admit, and the limits would with nothing else running.
std::int64_t most_admitted(const Pools& pools, const Waiter& waiter);

}  // namespace weir
