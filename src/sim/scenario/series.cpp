#include "sim/scenario/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "codec/config.hpp"
#include "codec/text.hpp"
#include "sim/series_table.hpp"

namespace weir::scenario {
namespace {

constexpr std::size_t most_names_shown = 8;

SeriesReadings read_readings(const std::string& file, std::string_view text,
                             const std::string& wanted) {
  SeriesTable table(file, text);
  SeriesReadings readings;
  std::set<std::string> names;
  while (table.next_row()) {
    const std::string_view name = table.series();
    if (names.size() < most_names_shown) {
      names.insert(in_quotes(name));
    }
    if (wanted.empty() && names.size() > 1) {
      table.fail("series", fmt::format("the file holds {}; choose one with the key 'series'",
                                       fmt::join(names, " and ")));
    }
    if (wanted.empty() || name == wanted) {
      table.add_to(readings);
    }
  }
  if (readings.empty() && !names.empty() && !wanted.empty()) {
    throw InputError(fmt::format("{}: series: {} has no value; the file begins with {}", file,
                                 in_quotes(wanted), fmt::join(names, ", ")));
  }
  return readings;
}

double usual_spacing(const std::vector<Point>& points) {
  std::vector<double> spacings;
  for (std::size_t index = 1; index < points.size(); ++index) {
    spacings.push_back(points[index].time - points[index - 1].time);
  }
  std::ranges::sort(spacings);
  return spacings[(spacings.size() - 1) / 2];
}

double unit_of(const std::vector<Point>& points, Scale scale) {
  double sum = 0;
  for (const Point& point : points) {
    sum += point.value;
  }
  if (scale == Scale::none || sum == 0) {
    return 1;
  }
  return scale == Scale::mean ? sum / static_cast<double>(points.size())
                              : std::ranges::max(points, {}, &Point::value).value;
}

}  // namespace

std::vector<Point> read_series(const std::string& file, std::string_view text,
                               const SeriesOptions& options) {
  const SeriesReadings readings = read_readings(file, text, options.name);
  std::vector<Point> kept;
  for (const auto& [time, value] : readings) {
    if (time - readings.begin()->first >= options.skip) {
      kept.push_back({time, value});
    }
  }
  if (kept.size() < 2) {
    throw InputError(fmt::format("{}: value: the series needs two values{}, and has {}", file,
                                 options.skip > 0 ? " after 'skip'" : "", kept.size()));
  }
  const double spacing = usual_spacing(kept);
  const double unit = unit_of(kept, options.scale);
  const Point first = kept.front();
  kept.push_back({kept.back().time + spacing, first.value});

  std::vector<Point> course;
  const auto add = [&](double time, double value) {
    course.push_back({(time - first.time) / options.speed, value / unit});
  };
  Point last = first;
  for (const Point& point : kept) {
    if (options.gaps != Gaps::interpolate && point.time - last.time > 1.5 * spacing) {
      const double filler = options.gaps == Gaps::hold ? last.value : 0;
      add(std::min(last.time + spacing, (last.time + point.time) / 2), filler);
      add(std::max(point.time - spacing, (last.time + point.time) / 2), filler);
    }
    add(point.time, point.value);
    last = point;
  }
  return course;
}

}  // namespace weir::scenario
