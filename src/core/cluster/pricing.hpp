// When a cluster learns anew from the mix of arrivals, under a policy that does.
#pragma once

#include <optional>

#include "core/cluster/state.hpp"
#include "core/packing/mix.hpp"

namespace weir {

/// If new prices are due, applies them and returns their effect. `fleet_nodes` counts all clusters.
std::optional<Effect> reprice_if_due(ClusterState& state, const Mix& mix, std::int64_t fleet_nodes);

}  // namespace weir
