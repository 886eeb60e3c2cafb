// Finds the bookings that a new rule, or a change to a node, has put against the rules.
#pragma once

#include <vector>
#include "core/cluster/ledger.hpp"
#include "core/cluster/losses.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// Of two tenants that have to be apart, the one that came first stays.
std::vector<Loss> breaches_on(const ClusterLedger& ledger, const NodeAccount& node,
                              const Policy& policy);

}  // namespace weir
