// The parts of a node's rows that leases and rules add: what it still lends, and who is on it.
#pragma once

#include "core/cluster/ledger.hpp"
#include "core/cluster/overlay.hpp"
#include "core/model/policy.hpp"
#include "core/placement/node_view.hpp"

namespace weir {

// Each counts held room as taken, and follows the overlay.
void add_lent_room(NodeState& row, const ClusterLedger& ledger, const Overlay& overlay,
                   const NodeAccount& node);
void add_camps(NodeState& row, const ClusterLedger& ledger, const Overlay& overlay,
               const NodeAccount& node, const Policy& policy);

}  // namespace weir
