#include "core/objectives/timing.hpp"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

constexpr DayProfile::Quarters quarter_hour{1};

}  // namespace

RateCourse::RateCourse(const Tariffs& tariffs, const std::string& cluster, WallTime now)
    : now_(now), origin_(std::chrono::floor<DayProfile::Quarters>(now)), sums_(1) {
  for (const Rates& rates : tariffs.expected(cluster, now, (2 * reach / quarter_hour) + 2)) {
    Rates sum = sums_.back();
    std::ranges::transform(sum, rates, sum.begin(), std::plus{});
    sums_.push_back(sum);
  }
}

Rates RateCourse::sum_until(WallTime time) const {
  const auto whole = static_cast<std::size_t>((time - origin_) / quarter_hour);
  const double part = in_hours((time - origin_) % quarter_hour) / in_hours(quarter_hour);
  Rates sum{};
  std::ranges::transform(
      sums_.at(whole), sums_.at(whole + 1), sum.begin(),
      [&](double before, double after) { return before + (part * (after - before)); });
  return sum;
}

RateCourse::Start RateCourse::start_at(WallTime at, const Footprint& footprint,
                                       Duration duration) const {
  const Duration span = std::clamp<Duration>(duration, std::chrono::minutes{1}, reach);
  Rates mean{};
  std::ranges::transform(sum_until(at + span), sum_until(at), mean.begin(),
                         [&](double after, double before) {
                           return (after - before) * in_hours(quarter_hour) / in_hours(span);
                         });
  return {at, hourly_burden(footprint, mean).times(in_hours(duration))};
}

RateCourse::Start RateCourse::best_start(WallTime latest, const Footprint& footprint,
                                         Duration duration, const ObjectivesPolicy& policy) const {
  constexpr double rounding = 1e-6;
  latest = std::min(latest, now_ + reach);
  Start best = start_at(now_, footprint, duration);
  for (WallTime at = origin_; at < latest;) {
    at = std::min(at + quarter_hour, latest);
    const Start later = start_at(at, footprint, duration);
    const double known = best.burden.weighed(policy);
    if (later.burden.weighed(policy) < known - (rounding * std::abs(known))) {
      best = later;
    }
  }
  return best;
}

}  // namespace weir
