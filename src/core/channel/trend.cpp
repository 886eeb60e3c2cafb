#include "core/channel/trend.hpp"

#include <algorithm>
#include <cmath>

#include "core/channel/decay.hpp"

namespace weir {
namespace {

// What is kept of each estimate after one second.
constexpr Decay level_memory{0.6};
constexpr Decay slope_memory{0.8};
constexpr Decay noise_memory{0.95};
constexpr Decay damping{0.97};

/// How far a slope of 1 has carried by the time that it has faded to `left`.
double reach(double left) {
  return (left - 1) / damping.rate();
}

}  // namespace

void Trend::restart(double level, double slope) {
  level_ = level;
  slope_ = slope;
  last_error_ = 0;
}

void Trend::observe(Duration elapsed, double sample) {
  const double time = std::chrono::duration<double>(elapsed).count();
  const double left = damping.after(time);
  const double level_weight = 1 - level_memory.after(time);
  const double slope_weight = 1 - slope_memory.after(time);
  const double noise_weight = 1 - noise_memory.after(time);
  const double expected = level_ + slope_ * reach(left);
  const double error = sample - expected;
  level_ = expected + level_weight * error;
  slope_ *= left;
  slope_ += level_weight * slope_weight * error / time;
  // On a ramp the errors are alike, so their differences measure the noise and not the lag.
  noise_ += noise_weight * (std::abs(error - last_error_) - noise_);
  last_error_ = error;
}

double Trend::forecast(Duration ahead) const {
  const double change = slope_ * reach(damping.after(std::chrono::duration<double>(ahead).count()));
  return level_ + (change > 0 ? std::max(0.0, change - noise_) : change);
}

}  // namespace weir
