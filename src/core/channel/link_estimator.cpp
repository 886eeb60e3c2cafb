#include "core/channel/link_estimator.hpp"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

// The sizes under which a move no longer counts relative to the value itself.
constexpr double loss_scale = 1e-4;
constexpr double delay_scale = 100;  // Microseconds.

/// Under this part of the rate, Weir's load is too light to have added delay.
constexpr double quiet_load = 0.05;
/// A real queue is finite, so its delay stops growing as the load nears the rate.
constexpr double saturated_load = 0.99;

}  // namespace

LinkEstimator::Changes LinkEstimator::observe(WallTime at, const LinkSample& sample,
                                              LinkBackground background,
                                              const ChannelPolicy& policy) {
  Changes changes;
  if (sample.used) {
    const double foreign = std::max(0.0, (*sample.used - background.own).real());
    changes.reading |= foreign_.observe(at, foreign, background.rate.real(), policy);
  }
  if (sample.loss) {
    changes.reading |= loss_.observe(at, *sample.loss, loss_scale, policy);
  }
  if (sample.delay) {
    const auto delay = static_cast<double>(sample.delay->count());
    const BitsPerSecond used = sample.used.value_or(background.own + reading().foreign);
    changes.reading |= delay_.observe(at, delay, delay_scale, policy);
    changes.reading |=
        base_delay_.observe(at, discount(delay, used, background), delay_scale, policy);
  }
  if (sample.healthy) {
    changes.health = health_.observe(at, *sample.healthy);
  }
  return changes;
}

/// The delay that the link would have without Weir's load. In a simple queue, delay is in
/// proportion to 1 / (1 − load); so a task admitted up to C finds just the delay it tolerates.
double LinkEstimator::discount(double delay, BitsPerSecond used, LinkBackground background) {
  const auto load = [&](BitsPerSecond traffic) {
    return std::clamp(traffic.real() / background.rate.real(), 0.0, saturated_load);
  };
  if (load(std::min(used, background.own)) <= quiet_load) {
    quiet_delay_ = std::min(delay, quiet_delay_.value_or(delay));
  }
  const double unloaded = delay * (1 - load(used)) / (1 - load(used - background.own));
  return std::max(unloaded, std::min(delay, quiet_delay_.value_or(0)));
}

LinkReading LinkEstimator::reading() const {
  return {.foreign = {std::llround(foreign_.value())},
          .loss = loss_.value(),
          .delay = Duration{std::llround(delay_.value())},
          .base_delay = Duration{std::llround(base_delay_.value())}};
}

}  // namespace weir
