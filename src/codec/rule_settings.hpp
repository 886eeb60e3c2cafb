// Reads the `rules` section of the configuration, and refuses rules that contradict each other.
#pragma once

#include <vector>
#include "codec/config_walk.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// `pools` are those of the same file. Faults are noted in `walk`.
std::vector<HardRule> read_rules(const ConfigEntry& list, ConfigWalk& walk,
                                 const std::vector<PoolSpec>& pools);

}  // namespace weir
