// A damped exponential trend (Holt's method), for samples at any intervals.
#pragma once

#include "core/model/units.hpp"

namespace weir {

class Trend {
 public:
  /// Forgets the past. `slope` is in units a second.
  void restart(double level, double slope);
  /// `elapsed` is the time since the last sample, and above zero.
  void observe(Duration elapsed, double sample);

  /// A rise that is no larger than the trend's own recent errors is taken for noise, and left out.
  [[nodiscard]] double forecast(Duration ahead) const;

  WEIR_FIELDS(level_, slope_, noise_, last_error_)

 private:
  double level_ = 0;
  double slope_ = 0;
  double noise_ = 0;  // The mean change of the error from one sample to the next.
  double last_error_ = 0;
};

}  // namespace weir
