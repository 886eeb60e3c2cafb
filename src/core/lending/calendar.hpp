// When leases are open.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "core/model/policy.hpp"

#include <set>
#include <string_view>

namespace weir {

struct Opening {
  bool open = true;
  std::optional<WallTime> until;  // When that changes; none for never.
  bool operator==(const Opening&) const = default;
};

/// A window opens and closes when the local clock first reaches its times. So a time that a change
/// of the clocks skips counts as that change, and one that comes twice as the first.
Opening opening_of(const std::vector<LeaseWindow>& windows, const ZoneTable& zone, WallTime now);

/// Of the cluster's leases. With none it has no end.
Duration shortest_grace(const Policy& policy, const std::string& cluster);

/// The leases of one cluster at one time. It points into the policy.
class LeaseCalendar {
 public:
  struct Entry {
    const Lease* lease = nullptr;
    Opening opening;
    std::vector<WallTime> changes;  // The next few at which it opens or closes.
  };

  LeaseCalendar() = default;
  LeaseCalendar(const Policy& policy, const std::string& cluster, WallTime now);

  [[nodiscard]] bool leased() const { return !entries_.empty(); }
  [[nodiscard]] std::optional<WallTime> next_change() const {
    return changes_.empty() ? std::nullopt : std::optional{*changes_.begin()};
  }
  /// Of the leases that select the node, the first that is open; or else the one that governed it
  /// `last`; or else the first. Null for none.
  [[nodiscard]] const Entry* governing(const Labels& node, std::string_view last = {}) const;
  /// For a node that lends now: when it stops, or passes to a lease that may lend less.
  [[nodiscard]] std::optional<WallTime> lends_until(const Labels& node) const;
  /// The latest of all the times that `lends_until` could give, before `time`.
  [[nodiscard]] std::optional<WallTime> last_change_before(WallTime time) const;

 private:
  std::vector<Entry> entries_;
  std::set<WallTime> changes_;  // Of all entries.
};

}  // namespace weir
