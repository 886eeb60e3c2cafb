#include "sim/scenario/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace weir::scenario {
namespace {

constexpr double day = 24 * 60 * 60;

double along(const std::vector<Point>& points, double time) {
  const auto after = std::ranges::upper_bound(points, time, {}, &Point::time);
  if (after == points.begin() || after == points.end()) {
    return (after == points.end() ? points.back() : points.front()).value;
  }
  const Point& before = *std::prev(after);
  return std::lerp(before.value, after->value, (time - before.time) / (after->time - before.time));
}

double highest_value(const std::vector<Point>& points) {
  return points.empty() ? 1 : std::ranges::max(points, {}, &Point::value).value;
}

/// A Poisson process at the trend's highest rate, thinned to the trend.
void draw_visitors(const Scenario& scenario, std::size_t index, PortableRandom random,
                   std::vector<Arrival>& arrivals) {
  const Workload& workload = scenario.workloads[index];
  const double highest = highest_factor(workload.arrivals);
  if (workload.concurrent * highest <= 0) {
    return;
  }
  const double pause = workload.lifetime.mean() / (workload.concurrent * highest);
  double time = random.exponential(pause) - workload.lifetime.most;
  while (time < seconds(scenario.duration)) {
    const double start = std::max(time, 0.0);
    const double end = time + workload.lifetime.draw(random);
    if (random.chance(factor_at(workload.arrivals, start) / highest) && end > 0) {
      arrivals.push_back({start, end, index});
    }
    time += random.exponential(pause);
  }
}

}  // namespace

double factor_at(const Trend& trend, double time) {
  double factor = 1;
  if (trend.daily > 0) {
    factor += trend.daily * std::cos(2 * std::numbers::pi * (time - trend.peak) / day);
  }
  if (!trend.points.empty()) {
    factor *= along(trend.points, time);
  }
  if (!trend.series.empty()) {
    factor *= along(trend.series, std::fmod(time, trend.series.back().time));
  }
  return factor;
}

double highest_factor(const Trend& trend) {
  return (1 + trend.daily) * highest_value(trend.points) * highest_value(trend.series);
}

Flutter::Flutter(const Shape& shape, const PortableRandom& random, double start)
    : shape_(&shape), random_(random), knot_time_(start - shape.period * random_.unit()) {
  level_ = draw_level();
  next_level_ = draw_level();
  if (shape.bursts) {
    draw_burst(start);
  }
}

double Flutter::draw_level() {
  return std::max(0.0, 1 + shape_->variation * random_.bell());
}

void Flutter::draw_burst(double after) {
  burst_start_ = after + random_.exponential(shape_->bursts->every);
  burst_end_ = burst_start_ + shape_->bursts->length.draw(random_);
}

double Flutter::next(double time, double length) {
  while (time >= knot_time_ + shape_->period) {
    knot_time_ += shape_->period;
    level_ = std::exchange(next_level_, draw_level());
  }
  const double level = level_ + (next_level_ - level_) * (time - knot_time_) / shape_->period;
  const double end = time + length;
  if (!shape_->bursts || burst_start_ >= end) {
    return level;
  }
  double bursting = 0;
  while (burst_start_ < end) {
    bursting += std::max(0.0, std::min(burst_end_, end) - std::max(burst_start_, time));
    if (burst_end_ > end) {
      break;
    }
    draw_burst(burst_end_);
  }
  return level * (1 + (shape_->bursts->factor - 1) * bursting / length);
}

std::vector<Arrival> draw_arrivals(const Scenario& scenario, std::uint64_t seed) {
  std::vector<Arrival> arrivals;
  for (std::size_t index = 0; index < scenario.workloads.size(); ++index) {
    arrivals.insert(arrivals.end(), static_cast<std::size_t>(scenario.workloads[index].resident),
                    {0, HUGE_VAL, index});
    draw_visitors(scenario, index, random_stream(seed, Stream::arrivals, index), arrivals);
  }
  std::ranges::stable_sort(arrivals, {}, &Arrival::start);
  return arrivals;
}

ForeignTraffic::ForeignTraffic(const Scenario& scenario, std::uint64_t seed) {
  for (const Background& background : scenario.background) {
    const std::size_t count = background.roam ? static_cast<std::size_t>(background.roam->tenants)
                                              : background.links.size();
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t number = sources_.size();
      Source source{&background,
                    {background.shape, random_stream(seed, Stream::background, number), 0},
                    random_stream(seed, Stream::roaming, number),
                    index,
                    index};
      if (background.roam) {
        source.from = source.to = source.random.below(background.links.size());
        const double stay = background.roam->stay.draw(source.random);
        source.next_move = stay * source.random.unit();
      }
      sources_.push_back(source);
    }
  }
}

void ForeignTraffic::Source::roam(double time) {
  const std::size_t links = background->links.size();
  while (time >= next_move) {
    from = std::exchange(to, (to + 1 + random.below(links - 1)) % links);
    moved = next_move;
    ramp = background->roam->ramp.draw(random);
    next_move = moved + ramp + background->roam->stay.draw(random);
  }
}

void ForeignTraffic::add(double time, double length, std::span<double> load) {
  const Background* background = nullptr;
  double planned = 0;
  for (Source& source : sources_) {
    if (source.background != background) {
      background = source.background;
      planned = background->rate * factor_at(background->shape.trend, time);
    }
    if (background->roam) {
      source.roam(time);
    }
    const double rate = planned * source.flutter.next(time, length);
    const double since = time - source.moved;
    const double arrived = since < source.ramp ? since / source.ramp : 1;
    load[background->links[source.from]] += rate * (1 - arrived);
    load[background->links[source.to]] += rate * arrived;
  }
}

}  // namespace weir::scenario
