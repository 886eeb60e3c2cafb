#include "core/channel/link_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weir {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

// The sizes under which a move no longer counts relative to the value itself.
constexpr double loss_scale = 1e-4;
constexpr double delay_scale = 100;  // Microseconds.

/// Under this part of the rate, Weir's load is too light to have added delay.
constexpr double quiet_load = 0.05;
/// A real queue is finite, so its delay stops growing as the load nears the rate.
constexpr double saturated_load = 0.99;

// A forecast can overshoot without bound. These keep it, and sums of it, within the integers.
constexpr double longest_delay = 1e16;
constexpr double highest_rate = 1e16;

BitsPerSecond rate_of(double value) {
  return {std::llround(std::min(value, highest_rate))};
}

Duration delay_of(double microseconds) {
  return Duration{std::llround(std::min(microseconds, longest_delay))};
}

}  // namespace

LinkEstimator::Changes LinkEstimator::observe(WallTime at, const LinkSample& sample,
                                              LinkBackground background,
                                              const ChannelPolicy& policy) {
  Changes changes;
  const double rate = background.rate.real();
  if (sample.used) {
    const double foreign = std::max(0.0, (*sample.used - background.own).real());
    used_.observe(at, sample.used->real(), rate, policy);
    changes.reading |= foreign_.observe(at, foreign, rate, policy);
  }
  if (sample.loss) {
    changes.reading |= loss_.observe(at, *sample.loss, loss_scale, policy);
  }
  const double queue = sample.queue.value_or(Bytes{}).real() * 8;
  if (sample.queue) {
    queue_.observe(at, queue, rate * delay_scale * 1e-6, policy);
    const std::chrono::duration<double> ahead = std::max(policy.lookahead, policy.cycle);
    const double growth = (queue_.confirmed_soon() - queue_.confirmed()) / ahead.count();
    const double counted = growth > policy.threshold * rate ? growth : 0;
    changes.reading |= std::exchange(queue_growth_, counted) != counted;
  }
  reports_delay_ |= sample.delay.has_value();
  // A backlog alone stands for the delay, but must not undercut one that is reported apart.
  if (sample.delay || (sample.queue && !reports_delay_)) {
    const double delay = std::max(static_cast<double>(sample.delay.value_or(Duration{}).count()),
                                  std::min(queue / rate * 1e6, longest_delay));
    const BitsPerSecond used = sample.used.value_or(background.own + reading().foreign);
    changes.reading |= delay_.observe(at, delay, delay_scale, policy);
    changes.reading |=
        base_delay_.observe(at, discount(delay, used, background), delay_scale, policy);
  }
  changes.outlook = update_outlook(at, background, policy);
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
  return {.foreign = rate_of(foreign_.value()),
          .loss = std::min(loss_.expected(), 1.0),
          .delay = delay_of(delay_.expected()),
          .base_delay = delay_of(base_delay_.expected()),
          .rise = rate_of(foreign_.expected() - foreign_.value() + queue_growth_),
          .foreseen = delay_.expected() > delay_.value() || loss_.expected() > loss_.value()};
}

/// Returns whether the outlook moved past the threshold; otherwise it stays as it was.
bool LinkEstimator::update_outlook(WallTime at, LinkBackground background,
                                   const ChannelPolicy& policy) {
  const BitsPerSecond rate = background.rate;
  const LinkOutlook next{
      .now = {rate_of(used_.confirmed()), rate_of(foreign_.confirmed()),
              delay_of(delay_.confirmed()), loss_.confirmed()},
      .soon = {rate_of(used_.confirmed_soon() + queue_growth_),
               rate_of(foreign_.confirmed_soon() + queue_growth_),
               delay_of(delay_.confirmed_soon()), std::min(loss_.confirmed_soon(), 1.0)},
      .floor = delay_of(quiet_delay_.value_or(0)),
      .measured = std::max(at, outlook_.measured),
      .own = at >= outlook_.measured ? background.own : outlook_.own};
  const auto moved = [&](double before, double after, double scale) {
    return std::abs(after - before) > policy.threshold * std::max(before, scale);
  };
  const auto differs = [&](const LinkLevel& before, const LinkLevel& after) {
    return moved(before.used.real(), after.used.real(), rate.real()) ||
           moved(before.foreign.real(), after.foreign.real(), rate.real()) ||
           moved(Microseconds(before.delay).count(), Microseconds(after.delay).count(),
                 delay_scale) ||
           moved(before.loss, after.loss, loss_scale);
  };
  if (!differs(outlook_.now, next.now) && !differs(outlook_.soon, next.soon)) {
    return false;
  }
  outlook_ = next;
  return true;
}

}  // namespace weir
