#include "core/lending/calendar.hpp"

#include <algorithm>
#include <utility>
#include "core/model/lookup.hpp"

namespace weir {
namespace {

/// `local` is a reading of the zone's clock, written as if it were UTC.
WallTime first_reaching(const ZoneTable& zone, WallTime local) {
  const auto& changes = zone.changes;
  auto next =
      std::ranges::upper_bound(changes, local - std::chrono::days{1}, {}, &ZoneTable::Change::at);
  WallTime reached =
      local - (next == changes.begin() ? zone.first_offset : std::prev(next)->offset);
  for (; next != changes.end() && next->at <= reached; ++next) {
    reached = std::max(next->at, local - next->offset);
  }
  return reached;
}

}  // namespace

Opening opening_of(const std::vector<LeaseWindow>& windows, const ZoneTable& zone, WallTime now) {
  using std::chrono::days;
  if (windows.empty()) {
    return {};
  }
  // Wide enough for any offset, and for a weekly window that a change of the clocks has skipped.
  constexpr days behind{3};
  constexpr days beyond{16};
  const auto today = std::chrono::floor<days>(now);
  std::vector<std::pair<WallTime, WallTime>> spans;
  for (auto day = today - behind; day <= today + beyond; day += days{1}) {
    const unsigned bit = 1U << (std::chrono::weekday{day}.iso_encoding() - 1);
    for (const LeaseWindow& window : windows) {
      if ((window.days & bit) != 0) {
        spans.emplace_back(first_reaching(zone, day + window.start),
                           first_reaching(zone, day + window.end));
      }
    }
  }
  std::erase_if(spans, [&](const auto& span) { return span.second <= std::max(span.first, now); });
  std::ranges::sort(spans);
  if (spans.empty() || spans.front().first > now) {
    return {false, spans.empty() ? std::nullopt : std::optional{spans.front().first}};
  }
  WallTime end = now;
  for (const auto& [from, to] : spans) {
    end = from <= end ? std::max(end, to) : end;
  }
  return {true, end < today + beyond - days{1} ? std::optional{end} : std::nullopt};
}

LeaseCalendar::LeaseCalendar(const Policy& policy, const std::string& cluster, WallTime now) {
  static const ZoneTable utc;
  for (const Lease& lease : policy.leases) {
    if (lease.cluster != cluster) {
      continue;
    }
    const ZoneTable* zone = lookup(policy.zones, lease.timezone);
    const Opening opening = opening_of(lease.windows, zone != nullptr ? *zone : utc, now);
    entries_.push_back({&lease, opening});
    if (opening.until) {
      next_change_ = std::min(*opening.until, next_change_.value_or(WallTime::max()));
    }
  }
}

const LeaseCalendar::Entry* LeaseCalendar::governing(const Labels& node) const {
  const Entry* first = nullptr;
  for (const Entry& entry : entries_) {
    if (std::ranges::includes(node, entry.lease->selector)) {
      if (entry.opening.open) {
        return &entry;
      }
      first = first != nullptr ? first : &entry;
    }
  }
  return first;
}

Duration LeaseCalendar::shortest_grace() const {
  return std::ranges::min(entries_, {}, [](const Entry& entry) { return entry.lease->grace; })
      .lease->grace;
}

std::optional<WallTime> LeaseCalendar::last_close_before(WallTime time) const {
  std::optional<WallTime> last;
  for (const auto& [lease, opening] : entries_) {
    if (opening.open && opening.until < time) {
      last = std::max(last, opening.until);
    }
  }
  return last;
}

}  // namespace weir
