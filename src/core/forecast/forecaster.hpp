// Forecasts one series of readings a fixed time ahead, with an upper bound.
#pragma once

#include <optional>

#include "core/model/units.hpp"

namespace weir {

struct Forecast {
  double value = 0;
  double upper = 0;  // 95% of outcomes are at or below it.

  bool operator==(const Forecast&) const = default;
  WEIR_FIELDS(value, upper)
};

class Forecaster {
 public:
  /// `horizon` is from 1 s to 7 days.
  explicit Forecaster(Duration horizon = std::chrono::minutes{15});

  /// `value` is finite. A reading that is not later than the last is ignored.
  void observe(WallTime at, double value);

  /// For one horizon after the last reading. Zeros before any.
  [[nodiscard]] Forecast forecast() const { return forecast_; }

  WEIR_FIELDS(horizon_, last_, forecast_)

 private:
  Duration horizon_;
  std::optional<WallTime> last_;
  Forecast forecast_;
};

}  // namespace weir
