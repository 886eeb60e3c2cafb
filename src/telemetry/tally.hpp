// What became of the values of one source, with some examples of each outcome.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace weir::telemetry {

enum class Fate : std::uint8_t {
  understood,
  unreadable,
  unknown_metric,
  other_labels,
  no_host,
  unknown_host,
  unknown_link,
  unknown_card,
  no_value,
  out_of_range,
  not_newer,
  from_the_future,
  first_count,
  reset,
  saturated,
  above_line_speed,
  old_fault,
  too_many_series
};

struct FateText {
  std::string_view name;
  std::string_view reason;
};

inline constexpr auto fates = std::to_array<FateText>({
    {"understood", "understood"},
    {"unreadable", "it cannot be read"},
    {"unknown_metric",
     "Weir has no use for a metric of this name; if it should, map it under 'metrics'"},
    {"other_labels", "Weir has no use for the metric with these labels"},
    {"no_host", "no label names the host; set 'host_label' or 'node', or key the records by node"},
    {"unknown_host",
     "no registered node has this name; register it, or map the host under 'hosts'"},
    {"unknown_link", "no such link is registered; if it is one, map it under 'rename' or 'ports'"},
    {"unknown_card",
     "the node has no such card; give its cards their uuid, or map it under 'rename'"},
    {"no_value", "the collector says that it has no value"},
    {"out_of_range", "the value is impossible, or stands for 'unknown'"},
    {"not_newer",
     "it is no newer than the last of its series; if those are several, see 'sum_over'"},
    {"from_the_future", "it is stamped over 5m ahead of this machine's clock"},
    {"first_count", "a counter gives a rate from its second value on"},
    {"reset", "the counter was reset or has wrapped, so this interval gives no rate"},
    {"saturated", "the counter is stuck at its highest value"},
    {"above_line_speed", "the rate is over 1.5 times the link's speed"},
    {"old_fault",
     "the code was there before Weir took over, and the gauge stays set after a recovery"},
    {"too_many_series", "the source, or this link, card or host, has too many series"},
});

class Tally {
 public:
  struct Entry {
    std::uint64_t count = 0;
    std::map<std::string, std::uint64_t, std::less<>> examples;  // The first to come.
  };

  explicit Tally(std::size_t examples) : most_examples_(examples) {}

  void note(Fate fate, std::string_view example, std::uint64_t count = 1) {
    Entry& entry = entries_[fate];
    entry.count += count;
    if (const auto known = entry.examples.find(example); known != entry.examples.end()) {
      known->second += count;
    } else if (entry.examples.size() < most_examples_) {
      entry.examples.emplace(example, count);
    }
  }

  [[nodiscard]] const std::map<Fate, Entry>& entries() const { return entries_; }
  void clear() { entries_.clear(); }

 private:
  std::size_t most_examples_;
  std::map<Fate, Entry> entries_;
};

inline const FateText& text_for(Fate fate) {
  return fates.at(static_cast<std::size_t>(fate));
}

}  // namespace weir::telemetry
