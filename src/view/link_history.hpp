// The last hour of every link, in bounded memory.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "view/link_facts.hpp"

namespace weir::view {

/// Rates are in bits a second. What has not been reported is negative.
struct LinkLevels {
  float capacity = 0;
  float booked = 0;
  float used = -1;
  float forecast = -1;
  float delay_ms = -1;
  float loss = -1;
  Condition condition = Condition::ok;

  bool operator==(const LinkLevels&) const = default;
};

LinkLevels levels_of(const LinkFacts& link);

/// It holds until the next one.
struct LinkPoint {
  WallTime time;
  LinkLevels levels;
};

/// Looks at all links once a second, or once for each `links_per_second` of them, and keeps what
/// has changed. Where a link has too many points, its older ones are merged, and the worse stay.
class LinkHistory {
 public:
  static constexpr Duration span = std::chrono::hours{1};
  static constexpr std::size_t links_per_second = 10'000;
  static constexpr std::size_t points_in_all = 2'000'000;

  /// Before the mirror takes a tick of this time.
  void record_if_due(Mirror& mirror, WallTime next_tick);

  /// Oldest first. `node` is empty for a shared link.
  [[nodiscard]] std::span<const LinkPoint> of(const std::string& node,
                                              const std::string& link) const;

 private:
  struct Series {
    std::vector<LinkPoint> points;
    std::uint64_t seen_at_tick = 0;
  };

  absl::flat_hash_map<std::pair<std::string, std::string>, Series> series_;
};

}  // namespace weir::view
