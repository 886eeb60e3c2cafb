#include "core/cluster/lifting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/model/lookup.hpp"

namespace weir {

EngineTime expected_end(const Booking& booking, EngineTime now) {
  if (booking.releasing) {
    return now;
  }
  return std::max(now, booking.since + booking.job->duration.value_or(2 * (now - booking.since)));
}

int magnitude_of(const std::optional<Duration>& duration) {
  return duration
             ? 1 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(duration->count())))
             : 0;
}

Lifting::Lifting(ClusterState& state, const Order& order, bool backfill) : state_(state) {
  const auto& rooms = state.ledger().holds().all();
  const HeldRoom* own = lookup(rooms, order.job->key);
  const bool has_evicted = own != nullptr && own->hold.kind == HoldKind::evicting;
  const auto may_use = [&](const HeldRoom& room) {
    if (room.hold.kind == HoldKind::evicting || room.hold.kind == HoldKind::deferred) {
      return false;
    }
    return has_evicted ||
           (order.rights &&
            order.rights->passes(*room.job, std::ssize(room.hold.places), order.together)) ||
           (backfill && ends_in_time(*order.job, room));
  };
  for (const auto& [job, room] : rooms) {
    if (&room == own || may_use(room)) {
      state_.lift(job, true);
    }
  }
}

Lifting::~Lifting() {
  while (!state_.overlay.lifted.empty()) {
    state_.lift(JobKey{*state_.overlay.lifted.begin()}, false);
  }
}

bool Lifting::ends_in_time(const JobSpec& job, const HeldRoom& room) {
  if (!job.duration) {
    return false;
  }
  const EngineTime now = state_.context.now.engine;
  EngineTime start = room.hold.start;
  if (room.hold.kind == HoldKind::waiting) {
    start = now;
    for (const BookingId id : room.awaited) {
      if (const Booking* booking = state_.ledger().find_booking(id)) {
        start = std::max(start, expected_end(*booking, now));
      }
    }
  }
  const bool in_time = start > now && *job.duration <= start - now;
  narrowly_missed_ |=
      !in_time && start > now && magnitude_of(start - now) == magnitude_of(job.duration);
  return in_time;
}

std::string Lifting::describe_rest() const {
  const auto& rooms = state_.ledger().holds().all();
  const auto first = std::ranges::find_if(
      rooms, [&](const auto& entry) { return !state_.overlay.lifted.contains(entry.first); });
  if (first == rooms.end()) {
    return {};
  }
  const std::size_t more = rooms.size() - state_.overlay.lifted.size() - 1;
  return fmt::format("; room is held for {}{}", to_text(first->first),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

}  // namespace weir
