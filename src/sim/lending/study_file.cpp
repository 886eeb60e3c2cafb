// Reads a study from its YAML file, and the series that it names.
#include <fmt/format.h>
#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include "codec/config.hpp"
#include "codec/resource_list.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "sim/lending/study.hpp"
#include "sim/scenario/series.hpp"
#include "sim/scenario/yaml_value.hpp"
#include "sim/series_table.hpp"

namespace weir::lending {
namespace {

using namespace std::chrono_literals;
using scenario::YamlValue;

constexpr std::size_t most_items = 64;
constexpr Duration longest_study = std::chrono::days{366};

using Recorded = std::vector<SeriesReadings>;

/// The series that it names or, with none, all in the file, by name.
Recorded read_recorded(const YamlValue& source, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / source.get("file").text();
  std::error_code failed;
  if (std::filesystem::file_size(path, failed) > scenario::max_series_bytes) {
    source.get("file").refuse(failed ? fmt::format("cannot read {}: {}; --series names its folder",
                                                   path.string(), failed.message())
                                     : "is larger than the limit of 16 MiB");
  }
  std::ifstream in(path);
  const std::string text{std::istreambuf_iterator<char>{in}, {}};
  const auto wanted = source.find("series");
  const std::string name = wanted ? wanted->text() : "";
  std::map<std::string, SeriesReadings> all;
  for (SeriesTable table(path.string(), text.starts_with("\xEF\xBB\xBF")
                                            ? std::string_view{text}.substr(3)
                                            : text);
       table.next_row();) {
    if (!wanted || table.series() == name) {
      table.add_to(all[std::string{table.series()}]);
    }
  }
  Recorded recorded;
  for (auto& [series, readings] : all) {
    if (readings.size() > 1) {
      recorded.push_back(std::move(readings));
    }
  }
  if (recorded.empty()) {
    source.refuse(fmt::format("{} has no such series with two values", path.string()));
  }
  return recorded;
}

Recorded read_source(const YamlValue& source, const std::filesystem::path& folder) {
  if (!source.find("values")) {
    return read_recorded(source, folder);
  }
  const double step = std::chrono::duration<double>(source.get("step").duration(1s, 24h)).count();
  SeriesReadings readings;
  for (const YamlValue& value : source.get("values").items(10'000)) {
    readings.emplace(step * static_cast<double>(readings.size()), value.number(0, 1e15));
  }
  if (readings.size() < 2) {
    source.get("values").refuse("needs at least two");
  }
  return {readings};
}

/// The sum of some of the series, over the time that all of them span. Each is zero before its
/// first reading and after its last.
Course sum_of(const Recorded& all, std::size_t first, std::size_t count) {
  double start = all.front().begin()->first;
  double end = start;
  std::map<double, double> changes;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const SeriesReadings& readings = all[index];
    const double over =
        readings.rbegin()->first + (std::next(readings.begin())->first - readings.begin()->first);
    start = std::min(start, readings.begin()->first);
    end = std::max(end, over);
    if ((index + all.size() - (first % all.size())) % all.size() >= count) {
      continue;
    }
    double last = 0;
    for (const auto& [time, value] : readings) {
      changes[time] += value - std::exchange(last, value);
    }
    changes[over] -= last;
  }
  const auto since_start = [&](double time) {
    return std::chrono::ceil<Duration>(std::chrono::duration<double>{time - start});
  };
  changes.try_emplace(start);
  changes.erase(end);
  Course course{{}, since_start(end)};
  double level = 0;
  for (const auto& [time, change] : changes) {
    level += change;
    course.steps.emplace_back(since_start(time), std::max(level, 0.0));
  }
  return course;
}

/// As if it had run for so long already.
Course skipped(const Course& course, Duration time) {
  Course later{{{Duration{}, course.at(time)}}, course.period};
  for (Duration next = course.next_change(time); next - time < course.period;
       next = course.next_change(next)) {
    later.steps.emplace_back(next - time, course.at(next));
  }
  return later;
}

void read_owners(const YamlValue& owner, const std::filesystem::path& folder, Site& site) {
  owner.allow({"file", "series", "values", "step", "per_node", "stagger", "peak"});
  const Recorded recorded = read_source(owner, folder);
  const auto per_node = static_cast<std::size_t>(
      owner.find("per_node") ? owner.get("per_node").integer(1, std::ssize(recorded)) : 1);
  const Duration stagger =
      owner.find("stagger") ? owner.get("stagger").duration(0s, longest_study) : 0s;
  const double peak =
      (owner.find("peak") ? owner.get("peak").number(0, 1) : 1) * static_cast<double>(site.gpus);
  for (std::int64_t node = 0; node < site.nodes; ++node) {
    Course course = skipped(sum_of(recorded, static_cast<std::size_t>(node) * per_node, per_node),
                            stagger * node);
    const double highest =
        std::ranges::max(course.steps, {}, &std::pair<Duration, double>::second).second;
    for (auto& [time, value] : course.steps) {
      value = highest > 0 ? value / highest * peak : 0;
    }
    site.owners.push_back(std::move(course));
  }
}

Labels read_label_map(const std::optional<YamlValue>& map) {
  Labels labels;
  for (const auto& [key, value] :
       map ? map->entries() : std::vector<std::pair<std::string, YamlValue>>{}) {
    labels[key] = value.name();
  }
  return labels;
}

Site read_site(const YamlValue& item, const std::filesystem::path& folder) {
  item.allow({"name", "labels", "nodes", "gpus", "owner", "carbon"});
  Site site{item.get("name").name(), read_label_map(item.find("labels")),
            item.get("nodes").integer(1, 256), item.get("gpus").integer(1, 64)};
  if (const auto owner = item.find("owner")) {
    read_owners(*owner, folder, site);
  }
  if (const auto carbon = item.find("carbon")) {
    carbon->allow({"file", "series", "values", "step"});
    const Recorded recorded = read_source(*carbon, folder);
    if (recorded.size() > 1) {
      carbon->refuse("the file holds several series; choose one with the key 'series'");
    }
    site.carbon = sum_of(recorded, 0, 1);
  }
  return site;
}

Work read_work(const YamlValue& item) {
  item.allow(
      {"name", "gpus", "gang", "selector", "duration", "deadline", "backlog", "every", "burst"});
  const auto count = [&](std::string_view key, std::int64_t most) {
    return item.find(key) ? item.get(key).integer(1, most) : 1;
  };
  Work work{.name = item.get("name").name(), .burst = count("burst", 10'000)};
  work.job.demand.resources.of(CardKind::gpu) = whole_card * count("gpus", 64);
  work.job.demand.selector = read_label_map(item.find("selector"));
  work.job.tasks = work.job.min_tasks = static_cast<std::int32_t>(count("gang", 1024));
  const std::vector<YamlValue> durations = item.get("duration").items(2);
  if (durations.empty()) {
    item.get("duration").refuse("expected a duration, or the shortest and the longest");
  }
  work.shortest = durations.front().duration(1s, longest_study);
  work.longest = durations.back().duration(work.shortest, longest_study);
  if (const auto deadline = item.find("deadline")) {
    work.deadline = deadline->duration(work.longest, longest_study);
  }
  if (item.find("backlog").has_value() == item.find("every").has_value()) {
    item.refuse("needs either 'backlog' or 'every'");
  }
  if (const auto every = item.find("every")) {
    work.every = every->duration(1min, longest_study);
  } else {
    work.backlog = count("backlog", 10'000);
  }
  return work;
}

}  // namespace

double Course::at(Duration time) const {
  return std::prev(std::ranges::upper_bound(steps, time % period, {},
                                            &std::pair<Duration, double>::first))
      ->second;
}

Duration Course::next_change(Duration time) const {
  const auto next =
      std::ranges::upper_bound(steps, time % period, {}, &std::pair<Duration, double>::first);
  return (time - (time % period)) + (next != steps.end() ? next->first : period);
}

bool is_study(const std::filesystem::path& file) {
  const YamlValue root(file);
  return root.node().IsMap() && root.node()["clusters"];
}

Study load_study(const std::filesystem::path& file, const std::filesystem::path& folder,
                 std::optional<Duration> duration) {
  const YamlValue root(file);
  root.allow({"name", "description", "duration", "interval", "weir", "clusters", "work"});
  const auto description = root.find("description");
  const auto interval = root.find("interval");
  Study study{.name = root.get("name").name(),
              .description = description ? printable(description->text(), limits::text_bytes) : "",
              .duration = duration.value_or(root.get("duration").duration(1min, longest_study)),
              .interval = interval ? interval->duration(1s, 1h) : 30s,
              .policy = read_policy(root.get("weir").node(), file, "weir")};
  if (study.duration < 1min || study.duration > longest_study) {
    throw InputError("--duration: expected 1m to 8784h");
  }
  std::set<std::string> names;
  for (const YamlValue& item : root.get("clusters").items(most_items)) {
    if (!names.insert(study.sites.emplace_back(read_site(item, folder)).name).second) {
      item.get("name").refuse("is named twice");
    }
  }
  names.clear();
  for (const YamlValue& item : root.get("work").items(most_items)) {
    if (!names.insert(study.work.emplace_back(read_work(item)).name).second) {
      item.get("name").refuse("is named twice");
    }
  }
  if (study.sites.empty()) {
    root.get("clusters").refuse("needs at least one cluster");
  }
  return study;
}

}  // namespace weir::lending
