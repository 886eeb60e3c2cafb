// Reads the `leases` section of the configuration.
#pragma once

#include "codec/config_walk.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// Sets the policy's leases and their zones. Faults are noted in `walk`.
void read_leases(const ConfigEntry& list, ConfigWalk& walk, Policy& policy);

}  // namespace weir
