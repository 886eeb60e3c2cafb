#include "core/migration/trouble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

// Loads, as parts of a link's usable rate.
constexpr double full_load = 0.99;
constexpr double busy_load = 0.9;
constexpr double slight_load = 0.01;

/// The delay at another load. What is above the floor is queueing, which goes as 1 / (1 − load).
Duration delay_at(const LinkLoad& link, BitsPerSecond used) {
  const auto idle = [&](BitsPerSecond traffic) {
    return 1 - std::clamp(traffic.real() / link.usable.real(), 0.0, full_load);
  };
  const Duration floor = std::min(link.floor, link.level.delay);
  return floor + std::chrono::round<Duration>((link.level.delay - floor) * idle(link.level.used) /
                                              idle(used));
}

/// Weir's own traffic can rise only to its bookings, whatever the total's trend says.
LinkLevel level_soon(const LinkLoad& now, const LinkLevel& forecast) {
  const BitsPerSecond foreign_rise = forecast.foreign - now.level.foreign;
  const BitsPerSecond used = std::max(now.level.used + foreign_rise,
                                      std::min(forecast.used, forecast.foreign + now.booked));
  return {used, forecast.foreign, std::max(forecast.delay, delay_at(now, used)), forecast.loss};
}

}  // namespace

Service LinkLoad::without(Shed shed) const {
  const auto part = [&](BitsPerSecond traffic) { return traffic.real() / usable.real(); };
  const bool busy = part(level.used) >= busy_load;
  const bool full = part(level.used - shed.traffic) >= full_load;
  const bool overbooked = busy && part(level.foreign + booked - shed.booked) > 1 + slight_load;
  return {.delay = delay_at(*this, level.used - shed.traffic),
          // Only a busy link loses packets for want of room.
          .loss = std::max(0.0, level.loss - (busy ? part(shed.traffic) : 0)),
          .overloaded = part(level.foreign) > slight_load && (full || overbooked)};
}

Shed Examiner::load_of(const Booking& booking) const {
  return {state_.own_load.traffic(booking), booking.resources().bandwidth};
}

const Examiner::Known& Examiner::known(const LinkKey& link) {
  const auto [entry, added] = links_.try_emplace(link);
  Known& known = entry->second;
  const LinkOutlook* outlook = added ? state_.readings.outlook(link) : nullptr;
  if (outlook != nullptr) {
    const LinkAccount& account = *state_.ledger().find_link(link);
    const double overhead = state_.context.policy->channel.overhead;
    known.load = {std::max(effective_capacity(account.rate, 0, 1, overhead), BitsPerSecond{1}),
                  account.booked, outlook->now, outlook->floor};
    if (horizon_ == Horizon::soon) {
      known.load.level = level_soon(known.load, outlook->soon);
    }
    known.leaving = leaving(link, *outlook);
    known.service = known.load.without(known.leaving);
    known.stale = state_.freshness.stale(link);
  }
  return known;
}

/// What is on its way off the link, and what has left since it was measured.
Shed Examiner::leaving(const LinkKey& link, const LinkOutlook& outlook) const {
  const OwnLoad& own = state_.own_load;
  const BitsPerSecond then = own.traffic(link, outlook.measured);
  Shed shed{std::max(
      std::min(then, outlook.own.value_or(then)) - own.traffic(link, state_.context.now.wall),
      BitsPerSecond{})};
  for (const BookingId id : state_.ledger().moving()) {
    const Booking& booking = state_.ledger().booking(id);
    if (booking.role == Role::leaving && std::ranges::count(booking.links, link) > 0) {
      // Where the target is on this link too, only the second booking goes.
      const Booking* target =
          state_.ledger().find_booking(booking.job->key, booking.attempt.at_leg(booking.other_leg));
      const bool stays =
          target != nullptr && !target->confirmed && std::ranges::count(target->links, link) > 0;
      shed = shed + (stays ? Shed{.booked = booking.resources().bandwidth} : load_of(booking));
      shed.traffic += booking.copy;
    }
  }
  return shed;
}

Service Examiner::service(const LinkKey& link, Shed more) {
  const Known& entry = known(link);
  return entry.load.usable ? entry.load.without(entry.leaving + more) : Service{};
}

std::optional<Trouble> Examiner::examine(const Booking& booking) {
  const bool running = booking.confirmed && !booking.releasing && booking.role == Role::settled;
  return running ? examine_place(booking) : std::nullopt;
}

bool Examiner::on_stale_link(const Booking& booking) {
  return std::ranges::any_of(booking.links, [&](const LinkKey& link) { return known(link).stale; });
}

std::optional<Trouble> Examiner::examine_place(const Booking& booking) {
  if (on_stale_link(booking)) {
    return std::nullopt;
  }
  for (const Path& path : booking.placement.paths) {
    if (auto trouble = examine_path(booking, path)) {
      return trouble;
    }
  }
  return std::nullopt;
}

std::optional<Trouble> Examiner::examine_path(const Booking& booking, const Path& path) {
  const Demand& demand = booking.job->demand;
  const auto on = [&](const LinkName& link) -> const Known& {
    return known(key_of(booking.node, link));
  };
  Service sum;
  for (const LinkName& link : path) {
    const Service& service = on(link).service;
    sum.delay += service.delay;
    sum.loss += (1 - sum.loss) * service.loss;
    sum.overloaded |= service.overloaded;
  }

  Trouble trouble{.path = sum};
  const auto blame = [&](Trouble::Kind kind, auto guilt) {
    trouble.kind = kind;
    trouble.link =
        key_of(booking.node,
               std::ranges::max(path, {}, [&](const LinkName& link) { return guilt(on(link)); }));
  };
  if (demand.max_delay && sum.delay > *demand.max_delay) {
    blame(Trouble::Kind::delay, [](const Known& link) {
      return std::pair{link.service.delay - std::min(link.load.floor, link.service.delay),
                       link.service.delay};
    });
  } else if (demand.max_loss && sum.loss > *demand.max_loss) {
    blame(Trouble::Kind::loss, [](const Known& link) { return link.service.loss; });
  } else if (demand.resources.bandwidth && sum.overloaded) {
    blame(Trouble::Kind::throughput, [](const Known& link) { return link.service.overloaded; });
  } else {
    return std::nullopt;
  }

  const Service& blamed = known(trouble.link).service;
  trouble.allowed = {
      .delay = demand.max_delay ? *demand.max_delay - (sum.delay - blamed.delay) : Duration::max(),
      .loss = demand.max_loss ? *demand.max_loss - (sum.loss - blamed.loss) : 1,
      .overloaded = !demand.resources.bandwidth};
  return trouble;
}

std::string Examiner::describe(const Booking& booking, const Trouble& trouble) {
  const Demand& demand = booking.job->demand;
  const std::string link =
      fmt::format("link {} {} {}", trouble.link.name,
                  trouble.link.node == LinkKey::shared ? "to" : "of", booking.placement.node);
  const std::string_view present =
      known(trouble.link).leaving.traffic ? "without the load that is leaving is still" : "is";
  const std::string_view is = horizon_ == Horizon::now ? present : "is forecast to be";
  switch (trouble.kind) {
    case Trouble::Kind::delay:
      return fmt::format("its delay {} {}, over its limit of {}, because of {}", is,
                         to_text(trouble.path.delay), to_text(demand.max_delay.value()), link);
    case Trouble::Kind::loss:
      return fmt::format("its loss {} {}, over its limit of {}, because of {}", is,
                         percent_text(trouble.path.loss), percent_text(demand.max_loss.value()),
                         link);
    case Trouble::Kind::throughput:
      break;
  }
  const LinkLoad& load = known(trouble.link).load;
  return fmt::format("{} {} full: of {}, {} is booked and {} is other traffic", link, is,
                     to_text(load.usable), to_text(load.booked), to_text(load.level.foreign));
}

}  // namespace weir
