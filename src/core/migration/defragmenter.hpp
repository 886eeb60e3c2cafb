// Plans the few migrations after which a waiting order would fit.
#pragma once

#include "core/preemption/planner.hpp"

namespace weir {

/// It leaves the state as it was. Each move fits beside all the sources, so all start at once.
Planned plan_moves(ClusterState& state, const Order& order);

}  // namespace weir
