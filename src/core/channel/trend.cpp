#include "core/channel/trend.hpp"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

// What is kept of each estimate after one second.
constexpr double level_memory = 0.6;
constexpr double slope_memory = 0.8;
constexpr double noise_memory = 0.95;
constexpr double damping = 0.97;

/// How far a slope of 1 carries in `time` seconds as it fades.
double reach(double time) {
  return (std::pow(damping, time) - 1) / std::log(damping);
}

}  // namespace

void Trend::restart(double level, double slope) {
  level_ = level;
  slope_ = slope;
  last_error_ = 0;
}

void Trend::observe(Duration elapsed, double sample) {
  const double time = std::chrono::duration<double>(elapsed).count();
  const auto weight = [&](double memory) { return 1 - std::pow(memory, time); };
  const double expected = level_ + slope_ * reach(time);
  const double error = sample - expected;
  level_ = expected + weight(level_memory) * error;
  slope_ *= std::pow(damping, time);
  slope_ += weight(level_memory) * weight(slope_memory) * error / time;
  // On a ramp the errors are alike, so their differences measure the noise and not the lag.
  noise_ += weight(noise_memory) * (std::abs(error - last_error_) - noise_);
  last_error_ = error;
}

double Trend::forecast(Duration ahead) const {
  const double change = slope_ * reach(std::chrono::duration<double>(ahead).count());
  return level_ + (change > 0 ? std::max(0.0, change - noise_) : change);
}

}  // namespace weir
