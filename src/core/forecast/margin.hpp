// How far above a forecast its bound must be to cover 95% of outcomes.
#pragma once

#include "core/forecast/latest.hpp"

namespace weir::forecasting {

/// A quantile of the latest errors. Errors come in runs and change in size, so the quantile is not
/// fixed: each miss raises it, and each hit lowers it by a nineteenth as much.
class Margin {
 public:
  /// `error` is the outcome less the forecast, and `missed` whether it was above the bound.
  void learn(double error, bool missed);

  /// Never negative.
  [[nodiscard]] double value() const { return value_; }

  /// Whether it has seen enough errors for one in twenty to mean anything.
  [[nodiscard]] bool informed() const { return errors_.size() >= 20; }

  WEIR_FIELDS(errors_, correction_, value_)

 private:
  Latest<128> errors_;
  double correction_ = 0;  // Added to 0.95, which gives the quantile.
  double value_ = 0;
};

}  // namespace weir::forecasting
