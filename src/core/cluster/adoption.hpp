// The booking of a task that runs already.
#pragma once

#include "core/cluster/ledger.hpp"

namespace weir {

/// Whether the node's sums would still be integers with it.
bool can_count(const JobSpec& job, const NodeAccount& node);

/// It takes the cards that the adoption names, and then the emptiest that suit. On a node that is
/// overfull it so shares a card, and on one that has too few it goes without.
Placement adopted_place(const JobSpec& job, const NodeAccount& node);

}  // namespace weir
