#include "view/link_history.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir::view {
namespace {

constexpr std::size_t fewest_points = 8;
constexpr std::size_t most_points = 1'024;

/// Halves the older half.
void thin_out(std::vector<LinkPoint>& points) {
  const std::size_t pairs = points.size() / 4;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const LinkPoint& first = points[2 * pair];
    points[pair] = {first.time, std::ranges::max(first.levels, points[(2 * pair) + 1].levels, {},
                                                 [](const LinkLevels& levels) {
                                                   return std::pair{levels.condition, levels.used};
                                                 })};
  }
  const auto merged = points.begin() + static_cast<std::ptrdiff_t>(pairs);
  points.erase(merged, merged + static_cast<std::ptrdiff_t>(pairs));
}

void add_point(std::vector<LinkPoint>& points, const LinkPoint& point, std::size_t most) {
  if (!points.empty() && points.back().levels == point.levels) {
    return;
  }
  const auto recent =
      std::ranges::upper_bound(points, point.time - LinkHistory::span, {}, &LinkPoint::time);
  if (recent != points.begin()) {
    points.erase(points.begin(), std::prev(recent));
  }
  while (points.size() >= most) {
    thin_out(points);
  }
  points.push_back(point);
}

}  // namespace

LinkLevels levels_of(const LinkFacts& link) {
  const auto rate = [](BitsPerSecond value) { return static_cast<float>(value.count); };
  LinkLevels levels{.capacity = rate(link.capacity),
                    .booked = rate(link.state.booked),
                    .condition = link.condition};
  if (link.outlook && link.condition != Condition::stale) {
    levels.delay_ms = std::chrono::duration<float, std::milli>(link.outlook->now.delay).count();
    levels.loss = static_cast<float>(link.outlook->now.loss);
    if (link.reports_traffic) {
      levels.used = rate(link.outlook->now.used);
      levels.forecast = rate(link.outlook->soon.used);
    }
  }
  return levels;
}

void LinkHistory::record_if_due(Mirror& mirror, WallTime next_tick) {
  const Context& context = mirror.context();
  const Duration interval = std::chrono::seconds{1 + (series_.size() / links_per_second)};
  if (next_tick.time_since_epoch() / interval == context.now.wall.time_since_epoch() / interval) {
    return;
  }
  const std::size_t most =
      std::clamp(points_in_all / (series_.size() + 1), fewest_points, most_points);
  each_link(mirror, [&](const LinkPlace& place, const LinkFacts& facts) {
    Series& series = series_[{place.node != nullptr ? place.node->spec->name : "", *place.name}];
    series.seen_at_tick = context.tick;
    add_point(series.points, {context.now.wall, levels_of(facts)}, most);
  });
  absl::erase_if(series_,
                 [&](const auto& entry) { return entry.second.seen_at_tick != context.tick; });
}

std::span<const LinkPoint> LinkHistory::of(const std::string& node, const std::string& link) const {
  const Series* series = lookup(series_, std::pair{node, link});
  return series != nullptr ? series->points : std::span<const LinkPoint>{};
}

}  // namespace weir::view
