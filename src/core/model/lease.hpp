// Leases as the configuration describes them, and what one node lends under them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include "core/model/amounts.hpp"
#include "core/model/constraints.hpp"
#include "core/model/fields.hpp"
#include "core/model/units.hpp"

namespace weir {

/// By the local clock. It belongs to the day on which it starts.
struct LeaseWindow {
  std::uint8_t days = 0;  // A bit for each, Monday the lowest.
  // From that day's midnight. The end is after the start, by a day at most.
  std::chrono::minutes start{};
  std::chrono::minutes end{};
  bool operator==(const LeaseWindow&) const = default;
};

/// A time zone, worked out when the configuration is read. It is part of the policy, so that a
/// replay does not depend on the zone data of the machine that runs it.
struct ZoneTable {
  struct Change {
    WallTime at;
    std::chrono::seconds offset{};  // From then on.
    bool operator==(const Change&) const = default;
  };
  std::chrono::seconds first_offset{};
  std::vector<Change> changes;  // In order.
  bool operator==(const ZoneTable&) const = default;
};

struct Lease {
  std::string name;
  std::string cluster;
  Labels selector;
  Units max;                                               // For each node.
  std::map<std::string, double, std::less<>> max_percent;  // Of what the node's owner leaves free.
  std::vector<LeaseWindow> windows;                        // With none, it is always open.
  std::string timezone = "UTC";
  Duration grace = std::chrono::minutes{5};
  double headroom_percent =
      10;  // Of each measured resource of a node, kept beyond the owner's use.
  bool forecast = true;
  bool wait_for_readings = false;     // A node that was never sampled lends nothing.
  double max_pressure = 0.25;         // Fraction of time stalled.
  std::optional<Duration> max_delay;  // On a node's own links. Without it, by their usual delay.
  bool operator==(const Lease&) const = default;
};

enum class LoanState : std::uint8_t {
  unselected,  // No lease selects the node.
  open,
  closed,   // It is outside the windows of all that do.
  stale,    // Its owner's readings have stopped, or are still awaited.
  strained  // Its owner needs room back, or has lately suffered.
};
std::string_view to_text(LoanState state);

/// Borrowed tasks are being cleared from a node.
struct Reclaim {
  EngineTime since;
  bool thinned = false;  // Half of them have gone for the owner's pressure or delay.
  bool operator==(const Reclaim&) const = default;
  WEIR_FIELDS(since, thinned)
};

/// A node of a leased cluster as borrowers see it: the virtual node. Its topology is the node's.
struct Loan {
  std::string lease;
  LoanState state = LoanState::unselected;
  Units size;  // The most that borrowers may hold, of each resource that is capped or measured.
  Units kept;  // For the owner's use outside Weir: what is expected, and the headroom.
  std::vector<Milli> kept_on_cards;  // The same, card by card. Empty if all are idle.
  std::optional<WallTime> until;     // When it stops lending, or may lend less.
  std::optional<Reclaim> reclaim;
  bool operator==(const Loan&) const = default;
  WEIR_FIELDS(lease, state, size, kept, kept_on_cards, until, reclaim)
};

}  // namespace weir
