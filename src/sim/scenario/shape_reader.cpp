#include "sim/scenario/shape_reader.hpp"

#include <array>

#include "codec/config.hpp"
#include "connectors/file/input_file.hpp"
#include "sim/scenario/series.hpp"

namespace weir::scenario {
namespace {

constexpr double most_factor = 1e6;
constexpr std::size_t most_points = 4096;
constexpr std::chrono::milliseconds shortest_period{100};

template <typename Choice>
Choice read_choice(const YamlValue& value, const std::array<std::string_view, 3>& names) {
  return static_cast<Choice>(value.checked([&] { return chosen(value.text(), names, {}); }));
}

std::vector<Point> read_points(const YamlValue& map) {
  std::vector<Point> points;
  for (const YamlValue& item : map.items_of("points", most_points)) {
    const std::vector<YamlValue> pair = item.items(most_points);
    if (pair.size() != 2) {
      item.refuse("expected a time and a factor, as in [[10m, 1], [20m, 4]]");
    }
    const Point point{read_seconds(pair[0]), pair[1].number(0, most_factor)};
    if (!points.empty() && point.time < points.back().time) {
      item.refuse("is earlier than the point before it");
    }
    points.push_back(point);
  }
  return points;
}

std::vector<Point> read_csv(const YamlValue& map) {
  map.allow({"file", "series", "scale", "speed", "skip", "gaps"});
  SeriesOptions options;
  if (const auto name = map.find("series")) {
    options.name = name->name();
  }
  if (const auto scale = map.find("scale")) {
    options.scale = read_choice<Scale>(*scale, {"mean", "peak", "none"});
  }
  if (const auto speed = map.find("speed")) {
    options.speed = speed->number(0.001, 100'000);
  }
  if (const auto skip = map.find("skip")) {
    options.skip = seconds(skip->duration({}, 100 * longest_run));
  }
  if (const auto gaps = map.find("gaps")) {
    options.gaps = read_choice<Gaps>(*gaps, {"interpolate", "hold", "zero"});
  }
  const YamlValue name = map.get("file");
  const std::filesystem::path file = map.file().parent_path() / name.text();
  try {
    InputFile input(file.string());
    return read_series(input.name(), input.read_all(max_series_bytes), options);
  } catch (const InputError& error) {
    name.refuse(error.what());
  }
}

Trend trend_within(const YamlValue& map) {
  Trend trend{.points = read_points(map)};
  if (const auto daily = map.find("daily")) {
    trend.daily = daily->number(0, 1);
  }
  if (const auto peak = map.find("peak")) {
    trend.peak = seconds(peak->duration({}, std::chrono::hours{24}));
  }
  if (const auto csv = map.find("csv")) {
    trend.series = read_csv(*csv);
  }
  return trend;
}

}  // namespace

double read_seconds(const YamlValue& value, Duration least) {
  return seconds(value.duration(least, longest_run));
}

Range read_range(const YamlValue& value, Duration least) {
  const std::vector<YamlValue> bounds = value.items(2);
  if (bounds.empty()) {
    value.refuse("expected a time, or two bounds as in [1s, 5s]");
  }
  const Range range{read_seconds(bounds.front(), least), read_seconds(bounds.back(), least)};
  if (range.least > range.most) {
    value.refuse("the shorter time comes first");
  }
  return range;
}

Trend read_trend(const YamlValue& map) {
  map.allow({"daily", "peak", "points", "csv"});
  return trend_within(map);
}

Shape read_shape(const YamlValue& map) {
  map.allow({"daily", "peak", "points", "csv", "variation", "period", "bursts"});
  Shape shape{.trend = trend_within(map)};
  if (const auto variation = map.find("variation")) {
    shape.variation = variation->number(0, 1);
  }
  if (const auto period = map.find("period")) {
    shape.period = read_seconds(*period, shortest_period);
  }
  if (const auto bursts = map.find("bursts")) {
    bursts->allow({"every", "length", "factor"});
    shape.bursts = Bursts{.every = read_seconds(bursts->get("every"), shortest_period),
                          .length = read_range(bursts->get("length")),
                          .factor = bursts->get("factor").number(0, 1000)};
  }
  return shape;
}

}  // namespace weir::scenario
