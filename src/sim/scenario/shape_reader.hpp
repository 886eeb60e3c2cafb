// Reads the parts of a scenario that say how a quantity runs over time.
#pragma once

#include <chrono>

#include "sim/scenario/scenario.hpp"
#include "sim/scenario/yaml_value.hpp"

namespace weir::scenario {

inline constexpr std::chrono::hours longest_run{30 * 24};

/// In seconds, and at most `longest_run`.
double read_seconds(const YamlValue& value, Duration least = {});
/// "5s" or "[1s, 5s]".
Range read_range(const YamlValue& value, Duration least = {});

Trend read_trend(const YamlValue& map);
Shape read_shape(const YamlValue& map);

}  // namespace weir::scenario
