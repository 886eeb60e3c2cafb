// `weir simulate --scenario`: Weir beside its baselines in a simulated world.
#pragma once

#include "cli/simulate.hpp"

namespace weir {

int simulate_scenario(const SimulateOptions& options);

}  // namespace weir
