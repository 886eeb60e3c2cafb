// One value as a collector sent it, whatever the format.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/model/units.hpp"

namespace weir::telemetry {

inline constexpr std::size_t message_bytes = std::size_t{16} * 1024 * 1024;
inline constexpr std::size_t labels_per_point = 256;
/// Of the values in one message that have a known name.
inline constexpr std::size_t points_per_message = 100'000;

struct Tags {
  std::vector<std::pair<std::string, std::string>> pairs;

  /// The first of that name; empty if there is none.
  [[nodiscard]] std::string_view operator[](std::string_view name) const {
    for (const auto& [key, value] : pairs) {
      if (key == name) {
        return value;
      }
    }
    return {};
  }
};

struct Point {
  std::string name;
  double value = 0;  // NaN where the collector says that it has none.
  std::optional<WallTime> time;
  std::optional<WallTime> start;  // Of a counter.
  bool delta = false;             // It has counted only from `start`.
  Tags own;
  /// Those that many points have in common. Shared, so that memory stays in step with the message.
  std::shared_ptr<const Tags> common;

  [[nodiscard]] std::string_view label(std::string_view key) const {
    const std::string_view found = own[key];
    return found.empty() && common ? (*common)[key] : found;
  }
};

/// Says whether a metric of this name is of any use. It is asked once for each value.
using Wanted = std::function<bool(std::string_view name)>;

struct Parsed {
  std::vector<Point> points;
  std::size_t values = 0;  // Those that were not wanted too.
  std::size_t faults = 0;
  std::string first_fault;  // "line 3: ...".
};

}  // namespace weir::telemetry
