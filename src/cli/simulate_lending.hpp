// `weir simulate --scenario`, for a study of whole clusters.
#pragma once

#include <optional>
#include "cli/simulate.hpp"
#include "core/model/units.hpp"

namespace weir {

int simulate_lending(const SimulateOptions& options, std::optional<Duration> duration);

}  // namespace weir
