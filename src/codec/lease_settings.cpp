#include "codec/lease_settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include "codec/policy_values.hpp"
#include "codec/time_zone.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

constexpr auto weekday_names = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
constexpr std::uint8_t every_day = 0b111'1111;
constexpr std::chrono::minutes whole_day = std::chrono::hours{24};

std::size_t parse_weekday(const std::string& typed) {
  const std::string text = lower_case(std::string{absl::StripAsciiWhitespace(typed)});
  const auto* const found = std::ranges::find_if(weekday_names, [&](std::string_view name) {
    return text.size() >= 2 && name.starts_with(text);
  });
  if (found == weekday_names.end()) {
    Field{}.refuse(fmt::format("{} is no day of the week; write such as [Mon, Tue] or Mon-Fri",
                               in_quotes(typed)));
  }
  return static_cast<std::size_t>(found - weekday_names.begin());
}

std::uint8_t parse_days(const std::string& text) {
  unsigned days = 0;
  for (const std::string& item :
       std::vector<std::string>(absl::StrSplit(text, ',', absl::SkipWhitespace()))) {
    const std::size_t hyphen = item.find('-');
    const std::size_t last = parse_weekday(item.substr(hyphen + 1));
    std::size_t day = parse_weekday(item.substr(0, hyphen));
    for (; day != last; day = (day + 1) % weekday_names.size()) {
      days |= 1U << day;
    }
    days |= 1U << last;
  }
  if (days == 0) {
    Field{}.refuse("names no day, so the window is empty; remove the key for every day");
  }
  return static_cast<std::uint8_t>(days);
}

std::chrono::minutes parse_clock(std::string_view text) {
  const std::vector<std::string> parts = absl::StrSplit(std::string{text}, ':');
  unsigned hour = 0;
  unsigned minute = 0;
  const bool shaped = (parts.size() == 2 || (parts.size() == 3 && parts[2] == "00")) &&
                      parts[1].size() == 2 && absl::SimpleAtoi(parts[0], &hour) &&
                      absl::SimpleAtoi(parts[1], &minute);
  if (!shaped || minute >= 60 || hour > 24 || (hour == 24 && minute > 0)) {
    refuse_bounds(text, "a time from 00:00 to 24:00, such as 22:30");
  }
  return std::chrono::hours{hour} + std::chrono::minutes{minute};
}

LeaseWindow read_window(const ConfigEntry& item, ConfigWalk& walk) {
  const Syntax<std::chrono::minutes> clock{{}, parse_clock, {}};
  const std::size_t faults = walk.faults();
  LeaseWindow window{every_day, {}, whole_day};
  walk.read_keys(
      item,
      {{"days",
        [&](const ConfigEntry& entry) { window.days = parse_days(listed_value(entry.value)); }},
       key_for("start", window.start, clock),
       key_for("end", window.end, clock)});
  if (walk.faults() == faults && item.value.size() == 0) {
    walk.note(item.line, item.key, "the window is empty; give its days, its start and its end");
  } else if (walk.faults() == faults && (window.start == window.end ||
                                         (window.start == whole_day && window.end.count() == 0))) {
    walk.note(
        item.line, item.key,
        "the window is empty, as it ends when it starts; for whole days write 00:00 to 24:00");
  }
  window.end += window.end <= window.start ? whole_day : std::chrono::minutes{};
  return window;
}

std::vector<LeaseWindow> read_windows(const ConfigEntry& list, ConfigWalk& walk) {
  if (list.value.size() == 0 && !list.value.IsScalar()) {
    Field{}.refuse(
        "is empty, so the lease would never be open; remove the key for one that always is");
  }
  std::vector<LeaseWindow> windows;
  for (const ConfigEntry& item :
       walk.items_of(list, limits::windows_per_lease,
                     "each window is such as {days: [Mon], start: \"22:00\", end: \"06:00\"}")) {
    windows.push_back(read_window(item, walk));
  }
  return windows;
}

Lease read_lease(const ConfigEntry& item, ConfigWalk& walk, Policy& policy) {
  using namespace std::chrono_literals;
  Lease lease;
  const auto read_percents = [&](const ConfigEntry& entry) {
    each_resource_in(entry, walk, [&](const std::string& resource, const std::string& text) {
      lease.max_percent[resource] = any_percent().parse(text);
    });
  };
  const auto read_zone = [&](const ConfigEntry& entry) {
    lease.timezone = single_value(entry.value);
    if (!policy.zones.contains(lease.timezone)) {
      policy.zones.emplace(lease.timezone, zone_named(lease.timezone));
    }
  };
  walk.read_keys(
      item,
      {key_for("name", lease.name, any_name()),
       key_for("cluster", lease.cluster, any_name(), true),
       {"selector", [&](const ConfigEntry& entry) { lease.selector = labels_in(entry, walk); }},
       {"max", [&](const ConfigEntry& entry) { lease.max = units_in(entry, walk); }},
       {"max_percent", read_percents},
       {"windows", [&](const ConfigEntry& entry) { lease.windows = read_windows(entry, walk); }},
       {"timezone", read_zone},
       key_for("grace", lease.grace, duration_within(0s, 24h)),
       key_for("headroom_percent", lease.headroom_percent, any_percent()),
       key_for("forecast", lease.forecast, true_or_false()),
       key_for("wait_for_readings", lease.wait_for_readings, true_or_false()),
       key_for("max_pressure", lease.max_pressure, fraction_up_to_one()),
       key_for("max_delay", lease.max_delay, duration_within(1us, 1h))});
  return lease;
}

}  // namespace

void read_leases(const ConfigEntry& list, ConfigWalk& walk, Policy& policy) {
  std::set<std::string> names;
  each_named(list, walk, limits::leases, "lease", [&](const ConfigEntry& item) {
    names.insert(policy.leases.emplace_back(read_lease(item, walk, policy)).name);
  });
  for (Lease& lease : policy.leases) {
    for (int number = 1; lease.name.empty(); ++number) {
      const std::string name =
          number == 1 ? lease.cluster : fmt::format("{}-{}", lease.cluster, number);
      lease.name = names.insert(name).second ? name : "";
    }
  }
}

}  // namespace weir
