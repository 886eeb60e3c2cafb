#include "core/forecast/forecaster.hpp"

#include <algorithm>
#include <cmath>

namespace weir {
namespace forecasting {
namespace {

constexpr int steps_per_horizon = 16;
/// A reading is overdue after this many usual spacings. If a horizon has passed too, it is a gap.
constexpr int overdue_spacings = 4;
/// Larger changes count as this quantile in the typical change, so that a spike does not set it.
constexpr double ordinary_changes = 0.96;
/// In typical changes.
constexpr double largest_feature = 5;

/// The hour, the day and the week.
constexpr std::array<Cycle, 3> season_cycles{{
    {.slot = std::chrono::minutes{1}, .slots = 60, .rate = 0.1},
    {.slot = std::chrono::minutes{5}, .slots = 288, .rate = 0.2},
    {.slot = std::chrono::hours{1}, .slots = 168, .rate = 0.3},
}};

}  // namespace
}  // namespace forecasting

Forecaster::Forecaster(Duration horizon) : horizon_(horizon) {}

void Forecaster::observe(WallTime at, double value) {
  if (last_ && at <= *last_) {
    return;
  }
  const Duration silence = at - last_.value_or(at);
  const Duration spacing{static_cast<Duration::rep>(spacings_.quantile(0.5))};
  const bool overdue = silence / forecasting::overdue_spacings > spacing;
  const bool gap = overdue && silence > horizon_;
  const bool new_step = !last_ || at - step_start_ > horizon_ / forecasting::steps_per_horizon;
  last_ = at;
  signed_ = signed_ || value < 0;

  settle_trials(at, value, gap);
  if (gap) {
    steps_.clear();
  }
  if (new_step) {
    step_start_ = at;
    step_readings_ = 1;
    steps_.push(value);
    spacings_.push(static_cast<double>(silence.count()));
  } else {
    step_readings_ += 1;
    steps_.blend(value, 1 / step_readings_);
  }
  // A level shift inflates `scale_` for a while, but not the median.
  const double median_change = changes_.quantile(0.5);
  for (std::size_t season = 0; season < seasons_.size(); ++season) {
    seasons_[season].observe(forecasting::season_cycles[season], at, value, median_change, overdue);
  }

  // Where readings are further apart than the horizon, the outcome is the next one.
  const Trial trial = make_trial(at, value, at + std::max(horizon_, spacing));
  forecast_ = trial.forecast;
  if (new_step) {
    trials_.push_back(trial);
  }
}

/// The reading after a gap is too late to say how good a forecast was.
void Forecaster::settle_trials(WallTime at, double value, bool gap) {
  auto trial = trials_.begin();
  for (; trial != trials_.end() && at - trial->made >= horizon_; ++trial) {
    if (!gap) {
      learn(*trial, value);
    }
  }
  trials_.erase(trials_.begin(), trial);
}

void Forecaster::learn(const Trial& trial, double outcome) {
  const double change = outcome - trial.reading;
  if (trial.unit > 0) {
    regression_.learn(trial.features, change / trial.unit);
  }
  changes_.push(std::abs(change));
  scale_ = changes_.mean(changes_.size(), changes_.quantile(forecasting::ordinary_changes));
  vote_.learn(trial.guesses, outcome, scale_);
  margin_.learn(outcome - trial.forecast.value, outcome > trial.forecast.upper);
}

Forecaster::Trial Forecaster::make_trial(WallTime at, double value, WallTime then) const {
  using forecasting::largest_feature;
  const double short_median = steps_.quantile(0.5, 15);
  const double long_median = steps_.quantile(0.5);
  double unit = scale_;
  const auto hint = [&](std::size_t season) {
    const auto result = seasons_[season].hint(forecasting::season_cycles[season], then, value);
    if (result.repeated) {
      // A jump that comes each time, as when a nightly job starts, is no outlier to be clipped.
      unit = std::max(unit, std::abs(result.change) / largest_feature);
    }
    return result;
  };
  const auto hour = hint(0);
  const auto day = hint(1);
  const auto week = hint(2);

  // All are differences, so neither the level of the series nor its unit matters.
  forecasting::Features features{
      steps_.before_newest(1) - value,
      steps_.before_newest(2) - value,
      steps_.before_newest(3) - value,
      steps_.mean(6) - value,
      steps_.mean(12) - value,
      steps_.mean(24) - value,
      steps_.mean(64) - value,
      long_median - value,
      hour.change,
      hour.to_usual,
      hour.next_change,
      day.change,
      day.to_usual,
      day.next_change,
      week.change,
      week.to_usual,
      week.next_change,
  };
  for (double& feature : features) {
    feature = unit > 0 ? std::clamp(feature / unit, -largest_feature, largest_feature) : 0;
  }

  const double change = unit * regression_.predict(features);
  forecasting::Guesses guesses{value, short_median, long_median, value + change,
                               value + (change / 2)};
  if (!signed_) {
    for (double& guess : guesses) {
      guess = std::max(guess, 0.0);
    }
  }
  const double expected = vote_.choose(guesses);
  return {at, value, unit, features, guesses, {expected, expected + margin(value)}};
}

/// Until the errors say more, the series may well double, or rise by its whole range.
double Forecaster::margin(double value) const {
  if (margin_.informed()) {
    return margin_.value();
  }
  return std::max({margin_.value(), std::abs(value), steps_.quantile(1) - steps_.quantile(0)});
}

}  // namespace weir
