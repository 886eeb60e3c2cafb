// Reads the `overflow` section of the configuration.
#pragma once

#include <vector>
#include "codec/config_walk.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// `policy` has the leases of the same file. Faults are noted in `walk`.
std::vector<OverflowGroup> read_overflow(const ConfigEntry& list, ConfigWalk& walk,
                                         const Policy& policy);

}  // namespace weir
