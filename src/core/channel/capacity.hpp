// What a path of links can carry for one task.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/model/units.hpp"

namespace weir {

/// What admission goes by: a link's smoothed samples, or their forecasts where those are worse.
/// All zero for a link never sampled, which leaves its nominal rate.
struct LinkReading {
  BitsPerSecond foreign;  // Measured traffic that is not Weir's.
  double loss = 0;        // Fraction of packets, 0 to 1.
  Duration delay{};       // As a task would meet it.
  Duration base_delay{};  // Without the part that Weir's own load explains.
  BitsPerSecond rise;     // Foreign traffic that is forecast on top.
  bool foreseen = false;  // The delay or the loss is a forecast.

  bool operator==(const LinkReading&) const = default;

  WEIR_FIELDS(foreign, loss, delay, base_delay, rise, foreseen)
};

/// From best to worst.
enum class LinkStatus : std::uint8_t { up, stale, down, unregistered };

std::string_view to_text(LinkStatus status);

struct LinkState {
  LinkStatus status = LinkStatus::unregistered;
  BitsPerSecond rate;
  BitsPerSecond booked;
  LinkReading reading;
  /// The least delay slack of the tasks already on the link, which a new one must leave them.
  double tenant_slack = 1;
  BitsPerSecond spare;  // Kept free for bursts, for copies, and for tasks that have to move.
  BitsPerSecond held;   // The part of that which is held for waiting jobs.

  bool operator==(const LinkState&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const LinkState& link) {
    return Hash::combine(std::move(hash), link.status, link.booked, link.reading.foreign,
                         link.reading.loss, link.reading.delay.count());
  }
};

/// The part of a link that a task can use before the delay passes what it tolerates, 0 to 1.
double delay_slack(Duration delay, std::optional<Duration> tolerated);

/// C = B × (1 − loss) × (1 − delay / d_max) × (1 − overhead).
BitsPerSecond effective_capacity(BitsPerSecond rate, double loss, double slack, double overhead);

/// Indices into a node's list of links.
using Hops = std::vector<std::uint16_t>;

/// What a task asks of a path.
struct Load {
  BitsPerSecond bandwidth;
  std::optional<Duration> max_delay;
};

/// A path as one task would find it. The `..._link` members are indices, like Hops.
struct PathCondition {
  LinkStatus status = LinkStatus::up;
  Duration delay{};
  double loss = 0;
  bool foreseen = false;
  BitsPerSecond ceiling;   // What it could carry with no traffic, delay or loss.
  BitsPerSecond capacity;  // Effective, of the tightest link.
  BitsPerSecond headroom;  // Negative on an overloaded link.
  /// The sum over its links of the square of how full the task would leave each, 0 to 1 a link.
  double pressure = 0;
  /// For a task with cards and no limit on delay or loss: the part of that which Weir's bookings
  /// put on the node's own links. Such a task loses nothing by it.
  double harmless_pressure = 0;
  std::uint16_t status_link = 0;
  std::uint16_t slowest_link = 0;
  std::uint16_t lossiest_link = 0;
  std::uint16_t narrowest_link = 0;
  std::uint16_t tightest_link = 0;
};

/// Delays add, losses compound and the tightest link wins. `hops` is not empty.
PathCondition assess_path(std::span<const LinkState> links, const Hops& hops, const Load& load,
                          double overhead);

}  // namespace weir
