#include "core/sharing/quota.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

void narrow(Quota& quota, Quota other) {
  other.left = std::max<Sum>(other.left, 0);
  if (const Sum tasks = other.left / other.each.amount; tasks < quota.tasks) {
    quota = other;
    quota.tasks = static_cast<std::int64_t>(tasks);
  }
}

/// A shrunk reservation is rounded up to whole cards, or some of them could not be used at all.
Sum shrunk_reservation(const Pools& pools, PoolId pool, ResourceId resource) {
  const double step = PoolTree::is_card(resource) ? whole_card.real() : 1;
  return Sum{std::ceil(pools.reservation(pool, resource) / step) * step};
}

/// What a pool has reserved for its children is theirs alone, also while it is idle.
Quota reserved_quota(const Pools& pools, const Waiter& waiter) {
  Quota quota;
  if (waiter.job->preemptible) {
    return quota;
  }
  const PoolTree& tree = pools.tree();
  for (const Portion& each : tree.ask_of(waiter.job->demand.resources)) {
    const Sum own = each.amount * (waiter.held.claimed + waiter.held.promised);
    Sum unused_below = own;
    for (const PoolId id : tree.pool(tree.leaf_of(waiter.job->pool)).line) {
      const Terms& terms = tree.pool(id).terms[each.resource];
      const Figures& sums = pools.figures(id, each.resource);
      if (terms.mentioned) {
        narrow(quota, {0, Reason::not_reserved, id, each, terms.reservation,
                       terms.reservation - sums.committed + unused_below,
                       sums.committed - sums.pinned - (unused_below - own)});
      }
      // With no supply at all, the nodes have the better answer.
      if (const Sum shrunk = shrunk_reservation(pools, id, each.resource);
          terms.mentioned && shrunk < terms.reservation &&
          each.amount <= pools.supply(each.resource)) {
        narrow(quota, {0, Reason::not_reserved, id, each, shrunk, shrunk - sums.pinned + own});
      }
      unused_below += std::max<Sum>(terms.reservation - sums.committed, 0);
    }
  }
  return quota;
}

Sum held_in(const PoolTree& tree, std::span<const Waiter> holders, PoolId pool,
            ResourceId resource) {
  Sum held = 0;
  for (const Waiter& holder : holders) {
    if (std::ranges::count(tree.pool(tree.leaf_of(holder.job->pool)).line, pool) == 0) {
      continue;
    }
    for (const Portion& each : tree.ask_of(holder.job->demand.resources)) {
      held += each.resource == resource ? each.amount * (holder.held.claimed + holder.held.promised)
                                        : 0;
    }
  }
  return held;
}

/// Calls `visit(pool, portion, limit)` for each limit on the job.
template <typename Visit>
void each_limit(const PoolTree& tree, const JobSpec& job, Visit visit) {
  for (const Portion& each : tree.ask_of(job.demand.resources)) {
    for (const PoolId id : tree.pool(tree.leaf_of(job.pool)).line) {
      if (const auto& limit = tree.pool(id).terms[each.resource].limit) {
        visit(id, each, *limit);
      }
    }
  }
}

}  // namespace

Quota quota_for(const Pools& pools, const Waiter& waiter, std::span<const Waiter> passed) {
  Quota quota;
  each_limit(pools.tree(), *waiter.job, [&](PoolId id, const Portion& each, Sum limit) {
    const Figures& sums = pools.figures(id, each.resource);
    // A job that others make way for takes its turn as soon as they have.
    const Sum held = waiter.has_evicted
                         ? 0
                         : sums.claimed + sums.promised -
                               (each.amount * (waiter.held.claimed + waiter.held.promised)) -
                               held_in(pools.tree(), passed, id, each.resource);
    narrow(quota,
           {0, Reason::over_limit, id, each, limit, limit - sums.staying - sums.leaving - held});
  });
  const Quota reserved = reserved_quota(pools, waiter);
  return reserved.tasks < quota.tasks ? reserved : quota;
}

std::int64_t most_admitted(const Pools& pools, const Waiter& waiter) {
  Quota quota = reserved_quota(pools, waiter);
  each_limit(pools.tree(), *waiter.job, [&](PoolId /*id*/, const Portion& each, Sum limit) {
    narrow(quota, {.each = each, .left = limit});
  });
  return quota.tasks;
}

JobStatus Quota::status(const PoolTree& tree, std::int64_t together) const {
  const std::string& name = tree.resources()[each.resource];
  const auto text = [&](Sum amount) { return amount_text(name, amount); };
  const Sum needed = each.amount * together;
  std::string message = fmt::format("needs {}", amount_with_name(name, needed));
  if (together > 1) {
    message += fmt::format(" for {} tasks that start together", together);
  }
  const bool limited = reason == Reason::over_limit;
  if (!limited) {
    message += " and cannot be preempted, so it may not borrow";
  }
  message += fmt::format("; pool {} has a {} of {}", tree.pool(pool).path,
                         limited ? "limit" : "reservation", text(bound));
  if (set_apart > 0) {
    message += fmt::format(", of which {} is kept for other pools beneath it", text(set_apart));
  }
  message +=
      needed > bound ? ", so it can never start there" : fmt::format(", with {} left", text(left));
  return {JobState::waiting, reason, std::move(message)};
}

}  // namespace weir
