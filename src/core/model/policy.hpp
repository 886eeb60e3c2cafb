// The settings that can change a decision. They reach the actors through a tick.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/model/units.hpp"

namespace weir {

struct ChannelPolicy {
  Duration window = std::chrono::seconds{5};
  double smoothing = 0.4;  // Weight of one second of new readings; above 0, at most 1.
  Duration spike = std::chrono::milliseconds{200};
  Duration cycle = std::chrono::seconds{2};
  Duration stale_after = std::chrono::seconds{60};
  double overhead = 0;        // From 0, below 1.
  double isolation_loss = 0;  // From 0, below 1.
  double threshold = 0.01;    // The fraction by which a reading must move to make its row dirty.

  bool operator==(const ChannelPolicy&) const = default;
};

struct PlacementPolicy {
  std::string policy = "water-filling";  // One of `placement_policies`.
  Duration ack_timeout = std::chrono::seconds{60};
  Duration backoff = std::chrono::seconds{1};  // After a first refusal; doubles with each further.
  Duration max_backoff = std::chrono::minutes{5};
  Duration remember_ended = std::chrono::hours{24};
  std::int64_t max_waiting_jobs = 1'000'000;
  std::int64_t tasks_per_tick = 10'000;  // Placements; the rest is carried over.

  bool operator==(const PlacementPolicy&) const = default;
};

struct Policy {
  ChannelPolicy channel;
  PlacementPolicy placement;

  bool operator==(const Policy&) const = default;
};

/// The names that `placement.policy` may take; the first is the default.
inline constexpr std::array<std::string_view, 3> placement_policies{"water-filling", "best-fit",
                                                                    "least-allocated"};

}  // namespace weir
