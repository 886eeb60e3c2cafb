// When leases are open.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include "core/model/policy.hpp"

namespace weir {

struct Opening {
  bool open = true;
  std::optional<WallTime> until;  // When that changes; none for never.
  bool operator==(const Opening&) const = default;
};

/// A window opens and closes when the local clock first reaches its times. So a time that a change
/// of the clocks skips counts as that change, and one that comes twice as the first.
Opening opening_of(const std::vector<LeaseWindow>& windows, const ZoneTable& zone, WallTime now);

/// The leases of one cluster at one time. It points into the policy.
class LeaseCalendar {
 public:
  struct Entry {
    const Lease* lease = nullptr;
    Opening opening;
  };

  LeaseCalendar() = default;
  LeaseCalendar(const Policy& policy, const std::string& cluster, WallTime now);

  [[nodiscard]] bool leased() const { return !entries_.empty(); }
  [[nodiscard]] std::optional<WallTime> next_change() const { return next_change_; }
  /// Of the leases that select the node, the first that is open, or else the first. Null for none.
  [[nodiscard]] const Entry* governing(const Labels& node) const;
  /// For a node that none of them selects.
  [[nodiscard]] Duration shortest_grace() const;
  /// The latest close of an open lease that comes before `time`.
  [[nodiscard]] std::optional<WallTime> last_close_before(WallTime time) const;

 private:
  std::vector<Entry> entries_;
  std::optional<WallTime> next_change_;
};

}  // namespace weir
