// The scores that rate a place by what it leaves of the node for the tasks to come.
#pragma once

#include <memory>

#include "core/packing/room.hpp"
#include "core/placement/scores.hpp"

namespace weir {

/// It points into the node's profile.
Room room_of(const NodeState& node);
/// What the node would have with no task.
HostAmounts total_of(const NodeState& node);

std::unique_ptr<const Score> make_worth_score(std::shared_ptr<const PriceList> prices);
std::unique_ptr<const Score> make_fragmentation_score(std::shared_ptr<const PriceList> typical);

}  // namespace weir
