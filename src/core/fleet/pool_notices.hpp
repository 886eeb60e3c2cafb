// What an operator should know about the pools.
#pragma once

#include <vector>

#include "core/fleet/accounts.hpp"

namespace weir {

/// For each resource whose reservations have begun or ceased to be more than the fleet has.
std::vector<PoolsNoticed> reservation_notices(const Pools& pools, const FleetLedger& ledger);

/// For each pool that `before` had, that is gone, and that has work.
std::vector<PoolsNoticed> removal_notices(const Accounts& accounts, const PoolTree& before);

}  // namespace weir
