// A recorded series from CSV, `series,timestamp_s,value`, turned into the course of a factor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenario/scenario.hpp"

namespace weir::scenario {

inline constexpr std::size_t max_series_bytes = std::size_t{16} * 1024 * 1024;

/// What stands in a pause of over 1.5 times the series' usual spacing.
enum class Gaps : std::uint8_t { interpolate, hold, zero };

/// Which value of the series becomes the factor 1.
enum class Scale : std::uint8_t { mean, peak, none };

struct SeriesOptions {
  std::string name;  // May be empty if the file holds one series.
  Scale scale = Scale::mean;
  double speed = 1;  // Seconds of the recording in one of the run.
  double skip = 0;   // Seconds at the recording's start.
  Gaps gaps = Gaps::interpolate;
};

/// Returns points from time 0, the last of which leads back to the first. Throws InputError.
std::vector<Point> read_series(const std::string& file, std::string_view text,
                               const SeriesOptions& options);

}  // namespace weir::scenario
