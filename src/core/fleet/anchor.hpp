// Keeps a job whose tasks are all away from their homes to the cluster of those homes.
#pragma once

#include <string>

#include "core/cluster/order.hpp"
#include "core/fleet/ledger.hpp"

namespace weir {

/// A home that is not registered binds nothing.
inline Order anchored(Order order, const FleetLedger& ledger) {
  for (const std::string& home : order.anchors) {
    if (const NodeSpec* node = ledger.find_node(home); node != nullptr && order.cluster.empty()) {
      order.cluster = node->cluster;
    }
  }
  return order;
}

}  // namespace weir
