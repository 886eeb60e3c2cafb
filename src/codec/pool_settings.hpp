// Reads the `pools` section of the configuration.
#pragma once

#include <string>
#include <vector>

#include "codec/config_walk.hpp"
#include "core/model/pool.hpp"

namespace weir {

/// Sorted by path. Faults are noted in `walk`.
std::vector<PoolSpec> read_pools(const ConfigEntry& list, ConfigWalk& walk);

/// A path that a pool can have: not the root, and not too deep. Throws BadField.
std::string parse_pool(const std::string& text);

}  // namespace weir
