// Reads a scenario from YAML, with the series that it names.
#pragma once

#include <filesystem>
#include <optional>

#include "sim/scenario/scenario.hpp"

namespace weir::scenario {

/// `duration` takes the place of the file's. Throws InputError.
Scenario load_scenario(const std::filesystem::path& file,
                       std::optional<Duration> duration = std::nullopt);

}  // namespace weir::scenario
