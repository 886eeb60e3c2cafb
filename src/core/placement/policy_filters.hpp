// The filters that carry out hard rules, leases and overflow groups.
#pragma once

#include <memory>
#include <vector>
#include "core/placement/filters.hpp"

namespace weir {

/// Only those that the policy has a use for.
void add_policy_filters(const Policy& policy, std::vector<std::unique_ptr<const Filter>>& filters);

}  // namespace weir
