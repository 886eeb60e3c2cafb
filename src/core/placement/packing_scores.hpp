// The scores that rate a place by what it leaves of the node for the tasks to come.
#pragma once

#include <memory>

#include "core/placement/scores.hpp"

namespace weir {

std::unique_ptr<const Score> make_worth_score(std::shared_ptr<const PriceList> prices);
std::unique_ptr<const Score> make_fragmentation_score(std::shared_ptr<const PriceList> typical);

}  // namespace weir
