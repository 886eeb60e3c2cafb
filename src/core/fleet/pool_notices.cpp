#include "core/fleet/pool_notices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/placement/miss.hpp"

namespace weir {

std::vector<PoolsNoticed> reservation_notices(const Pools& pools, const FleetLedger& ledger) {
  std::vector<PoolsNoticed> notices;
  std::set<std::string> restored = ledger.shrunk();
  const PoolTree& tree = pools.tree();
  for (ResourceId resource = 0; resource < tree.resources().size(); ++resource) {
    const std::string& name = tree.resources()[resource];
    const Sum reserved = tree.pool(PoolTree::root).terms[resource].reservation;
    const Sum supply = pools.supply(resource);
    if (reserved > supply && restored.erase(name) == 0 && ledger.node_count() > 0) {
      notices.push_back(
          {NoticeKind::reservations_shrunk, name,
           fmt::format("the pools reserve {} and the nodes that take work have {}, so each "
                       "reservation of it shrinks in that proportion, now to {}",
                       amount_with_name(name, reserved), amount_text(name, supply),
                       percent_text(static_cast<double>(supply) / static_cast<double>(reserved)))});
    }
  }
  for (const std::string& name : restored) {
    notices.push_back({NoticeKind::reservations_restored, name,
                       fmt::format("the reservations of {} hold in full again", name)});
  }
  return notices;
}

std::vector<PoolsNoticed> removal_notices(const Accounts& accounts, const PoolTree& before) {
  std::vector<PoolsNoticed> notices;
  const PoolTree& tree = accounts.pools().tree();
  for (const auto& [pool, jobs] : accounts.orphans()) {
    if (before.knows(pool) || (!before.has_pools() && tree.has_pools())) {
      notices.push_back(
          {NoticeKind::pool_removed, pool,
           fmt::format("pool {} is not in the configuration and has {}; that work goes on, "
                       "and counts towards pool {}",
                       pool, count_of(jobs, "job"), tree.pool(tree.leaf_of(pool)).path)});
    }
  }
  return notices;
}

}  // namespace weir
