// The scores for cost, energy and carbon, and for room that is not the fleet's own.
#pragma once

#include <memory>
#include <vector>
#include "core/model/policy.hpp"
#include "core/placement/scores.hpp"

namespace weir {

/// Only those that the policy has a use for.
void add_objective_scores(const Policy& policy, const Rates& rates,
                          std::vector<std::unique_ptr<const Score>>& scores);

}  // namespace weir
