// Plans room for an order that has missed. It changes nothing, and proposes only what is enough.
#pragma once

#include <optional>

#include "core/cluster/order.hpp"
#include "core/cluster/state.hpp"

namespace weir {

struct Petition {
  Context context;
  Order order;            // With its rights.
  bool may_wait = false;  // For tasks to end by themselves.
  /// Keep to the nodes of the job's hold if they will still do.
  bool keep = false;
};

/// The best of: evicting now, evicting once the victims are old enough, and waiting. It leaves
/// `review` and `message` to the fleet.
std::optional<Proposal> plan_room(ClusterState& state, const Petition& petition);

}  // namespace weir
