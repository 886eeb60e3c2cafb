// Forecasts one series of readings a fixed time ahead, with an upper bound.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/forecast/latest.hpp"
#include "core/forecast/margin.hpp"
#include "core/forecast/regression.hpp"
#include "core/forecast/season.hpp"
#include "core/forecast/vote.hpp"
#include "core/model/units.hpp"

namespace weir {

struct Forecast {
  double value = 0;
  double upper = 0;  // 95% of outcomes are at or below it.

  bool operator==(const Forecast&) const = default;
  WEIR_FIELDS(value, upper)
};

/// Five methods vote: the last value, two running medians, and a regression on recent readings and
/// the seasons, at full and at half strength. The outcome of a forecast is the first reading at or
/// after its horizon.
class Forecaster {
 public:
  /// `horizon` is from 1 s to 7 days.
  explicit Forecaster(Duration horizon = std::chrono::minutes{15});

  /// `value` is finite. A reading that is not later than the last is ignored.
  void observe(WallTime at, double value);

  /// For one horizon after the last reading. Zeros before any. Never negative if no reading was.
  [[nodiscard]] Forecast forecast() const { return forecast_; }

  /// Whether enough outcomes are in for the bound to rest on them. Until then it is very wide.
  [[nodiscard]] bool informed() const { return margin_.informed(); }

  WEIR_FIELDS(horizon_, last_, step_start_, step_readings_, steps_, spacings_, changes_, scale_,
              signed_, seasons_, regression_, vote_, margin_, trials_, forecast_)

 private:
  /// A forecast, and what it takes to learn from its outcome.
  struct Trial {
    WallTime made;
    double reading = 0;
    double unit = 0;  // Of the features. Zero if the series was flat.
    forecasting::Features features{};
    forecasting::Guesses guesses{};
    Forecast forecast;

    WEIR_FIELDS(made, reading, unit, features, guesses, forecast)
  };

  void settle_trials(WallTime at, double value, bool gap);
  void learn(const Trial& trial, double outcome);
  [[nodiscard]] Trial make_trial(WallTime at, double value, WallTime then) const;
  [[nodiscard]] double margin(double value) const;

  Duration horizon_;
  std::optional<WallTime> last_;
  // A step is a reading and those within a sixteenth of the horizon after it. Only its first
  // reading makes a trial, so memory does not grow with the rate.
  WallTime step_start_;
  double step_readings_ = 0;
  forecasting::Latest<64> steps_;    // The mean of each step since the last gap.
  forecasting::Latest<8> spacings_;  // Microseconds without a reading before each step.
  forecasting::Latest<64> changes_;  // How far each outcome was from its trial's reading.
  double scale_ = 0;                 // The size of a typical change.
  bool signed_ = false;              // Whether any reading was negative.
  std::array<forecasting::Season, 3> seasons_;
  forecasting::Regression regression_;
  forecasting::Vote vote_;
  forecasting::Margin margin_;
  std::vector<Trial> trials_;  // Those that await their outcome, oldest first.
  Forecast forecast_;
};

}  // namespace weir
