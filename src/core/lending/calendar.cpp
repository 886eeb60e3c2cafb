#include "core/lending/calendar.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include "core/model/lookup.hpp"

namespace weir {
namespace {

/// A week and more of a daily window.
constexpr std::size_t changes_ahead = 16;

bool may_lend_less(const Lease& next, const Lease& present) {
  const auto tighter = [](const auto& caps, const auto& present_caps) {
    return std::ranges::any_of(caps, [&](const auto& cap) {
      const auto* known = lookup(present_caps, cap.first);
      return known == nullptr || cap.second < *known;
    });
  };
  return tighter(next.max, present.max) || tighter(next.max_percent, present.max_percent) ||
         next.headroom_percent > present.headroom_percent;
}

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

Duration shortest_grace(const Policy& policy, const std::string& cluster) {
  Duration shortest = Duration::max();
  for (const Lease& lease : policy.leases) {
    shortest = lease.cluster == cluster ? std::min(shortest, lease.grace) : shortest;
  }
  return shortest;
}

LeaseCalendar::LeaseCalendar(const Policy& policy, const std::string& cluster, WallTime now) {
  static const ZoneTable utc;
  for (const Lease& lease : policy.leases) {
    if (lease.cluster != cluster) {
      continue;
    }
    const ZoneTable* named = lookup(policy.zones, lease.timezone);
    const ZoneTable& zone = named != nullptr ? *named : utc;
    Entry& entry = entries_.emplace_back(Entry{&lease, opening_of(lease.windows, zone, now)});
    for (auto next = entry.opening.until; next;
         next = opening_of(lease.windows, zone, *next).until) {
      changes_.insert(entry.changes.emplace_back(*next));
      if (entry.changes.size() == changes_ahead) {
        break;
      }
    }
  }
}

const LeaseCalendar::Entry* LeaseCalendar::governing(const Labels& node,
                                                     std::string_view last) const {
  const Entry* closed = nullptr;
  for (const Entry& entry : entries_) {
    if (std::ranges::includes(node, entry.lease->selector)) {
      if (entry.opening.open) {
        return &entry;
      }
      closed = closed == nullptr || entry.lease->name == last ? &entry : closed;
    }
  }
  return closed;
}

/// Past the changes that are known, a lease counts as staying as it then is.
std::optional<WallTime> LeaseCalendar::lends_until(const Labels& node) const {
  std::vector<const Entry*> own;
  std::set<WallTime> times;
  for (const Entry& entry : entries_) {
    if (std::ranges::includes(node, entry.lease->selector)) {
      own.push_back(&entry);
      times.insert(entry.changes.begin(), entry.changes.end());
    }
  }
  const Lease& present = *governing(node)->lease;
  for (const WallTime time : times) {
    const auto then = std::ranges::find_if(own, [&](const Entry* entry) {
      const auto flips = std::ranges::upper_bound(entry->changes, time) - entry->changes.begin();
      return entry->opening.open == (flips % 2 == 0);
    });
    if (then == own.end() || may_lend_less(*(*then)->lease, present)) {
      return time;
    }
  }
  return std::nullopt;
}

std::optional<WallTime> LeaseCalendar::last_change_before(WallTime time) const {
  const auto after = changes_.lower_bound(time);
  return after == changes_.begin() ? std::nullopt : std::optional{*std::prev(after)};
}

}  // namespace weir
