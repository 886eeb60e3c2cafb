// The booking of a task that runs already.
#pragma once

#include "core/cluster/ledger.hpp"

namespace weir {

/// It takes the cards that the adoption names, and then the emptiest that suit. On a node that is
/// overfull it so shares a card, and on one that has too few it goes without.
Placement adopted_place(const JobSpec& job, const NodeAccount& node);

}  // namespace weir
