// One series of values, and the level that it gives: a gauge's value, or a counter's rate.
#pragma once

#include <optional>

#include "codec/telemetry_settings.hpp"
#include "telemetry/point.hpp"
#include "telemetry/tally.hpp"

namespace weir::telemetry {

class Series {
 public:
  /// `line_speed` is in bytes a second, and 0 where it is unknown.
  Fate take(const Point& point, WallTime at, const MetricRule& rule, double line_speed);

  /// In the signal's unit. None where the last value gave none.
  [[nodiscard]] std::optional<double> level() const { return level_; }
  [[nodiscard]] WallTime at() const { return at_; }
  /// Whether it has had more than one value.
  [[nodiscard]] bool repeated() const { return interval_.has_value(); }
  /// Whether it has missed fewer than three of its turns by then.
  [[nodiscard]] bool lives_at(WallTime time) const;

 private:
  Fate take_count(const Point& point, std::optional<Duration> elapsed);

  WallTime at_;
  std::optional<Duration> interval_;
  std::optional<double> count_;
  std::optional<WallTime> start_;
  std::optional<double> level_;
};

}  // namespace weir::telemetry
