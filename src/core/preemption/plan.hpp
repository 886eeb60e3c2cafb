// One plan of one kind among some nodes: the places for an order, and who has to make way.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "core/cluster/order.hpp"
#include "core/cluster/state.hpp"

namespace weir {

/// Books one more of the order's tasks on the node, if it fits. The caller takes `booked` back.
bool book_on_trial(ClusterState& state, const Order& order, const NodeAccount& node,
                   std::vector<Effect>& booked);

/// `scope` is null for all nodes. It leaves the state as it was.
std::optional<Proposal> make_plan(ClusterState& state, const Order& order, HoldKind kind,
                                  const std::set<NodeId>* scope);

}  // namespace weir
