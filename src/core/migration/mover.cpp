#include "core/migration/mover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/cluster/domain.hpp"
#include "core/cluster/neighbours.hpp"

namespace weir {
namespace {

/// A copy takes at most this part of the narrowest link that the task is on.
constexpr std::int64_t copy_divisor = 10;

}  // namespace

Demand demand_at_target(const Booking& booking, double margin, BitsPerSecond copy) {
  Demand demand = booking.job->demand;
  const BitsPerSecond bandwidth = demand.resources.bandwidth;
  demand.burst_room =
      booking.burst_room +
      std::max(BitsPerSecond{std::llround(bandwidth.real() * margin)}, copy - bandwidth);
  if (demand.max_delay) {
    demand.max_delay = std::chrono::ceil<Duration>(*demand.max_delay * (1 - margin));
  }
  if (demand.max_loss) {
    *demand.max_loss *= 1 - margin;
  }
  return demand;
}

template <typename Counts>
std::int64_t Mover::under_way(Counts counts) const {
  const ClusterLedger& ledger = state_.ledger();
  const auto supposed = std::ranges::count_if(
      supposed_, [&](const auto& ends) { return counts(*ends.first) || counts(*ends.second); });
  return supposed + std::ranges::count_if(ledger.moving(), [&](BookingId id) {
           const Booking& target = ledger.booking(id);
           if (target.role != Role::arriving) {
             return false;
           }
           const Booking* source = ledger.find_booking(target.job->key, target.other_end().value());
           return counts(target) || (source != nullptr && counts(*source));
         });
}

bool Mover::at_budget(const LinkKey& link) const {
  return under_way([&](const Booking& end) { return std::ranges::count(end.links, link) > 0; }) >=
         state_.context.policy->migration.per_link;
}

std::optional<Hindrance> Mover::hindrance(const Booking& booking, bool drain) const {
  using Kind = Hindrance::Kind;
  const MigrationPolicy& policy = state_.context.policy->migration;
  const JobKey& job = booking.job->key;
  if (!booking.migratable) {
    return Hindrance{Kind::never, "it is not migratable"};
  }
  if (!policy.enabled) {
    return Hindrance{Kind::never, "migration is turned off"};
  }
  if (state_.context.migration_paused) {
    return Hindrance{Kind::later, "migration is paused"};
  }
  if (const Duration left = booking.next_move - state_.context.now.engine;
      left > Duration{} && (!drain || booking.aborts > 0)) {
    return Hindrance{Kind::later, fmt::format("{}, and it may move again in {}",
                                              booking.aborts > 0 ? "its last migration was aborted"
                                                                 : "it has just moved",
                                              to_text(left))};
  }
  const auto spent = [](std::string_view whose, std::int64_t budget) {
    return Hindrance{Kind::budget, fmt::format("{} already has {} migration{} under way", whose,
                                               budget, budget == 1 ? "" : "s")};
  };
  if (under_way([](const Booking&) { return true; }) >= policy.per_cluster) {
    return spent("the cluster", policy.per_cluster);
  }
  if (under_way([&](const Booking& end) { return end.job->key == job; }) >= policy.per_job) {
    return spent("its job", policy.per_job);
  }
  for (const LinkKey& link : booking.links) {
    if (state_.freshness.stale(link)) {
      return Hindrance{Kind::no_place, fmt::format("the readings of link {} are stale", link.name)};
    }
    if (at_budget(link)) {
      return spent("link " + link.name, policy.per_link);
    }
  }
  return std::nullopt;
}

std::optional<Hindrance> Mover::move_off(const Booking& booking, const LinkKey& link,
                                         std::string why) {
  return move(booking, &link, std::move(why));
}

std::optional<Hindrance> Mover::move_anywhere(const Booking& booking, std::string why) {
  return move(booking, nullptr, std::move(why));
}

Survey Mover::survey(const Booking& booking, const LinkKey* shunned) {
  Bars bars;
  Survey survey = state_.survey(*booking.job, demand_for(booking, shunned),
                                preference_for(booking, shunned, bars));
  for (const LinkKey& link : booking.links) {
    if (const LinkOutlook* outlook = state_.readings.outlook(link)) {
      survey.source_links.emplace_back(link.name, *outlook);
    }
  }
  return survey;
}

Demand Mover::demand_for(const Booking& booking, const LinkKey* shunned) const {
  const double margin = shunned != nullptr ? state_.context.policy->migration.margin : 0;
  return demand_at_target(booking, margin, copy_rate(booking));
}

Preference Mover::preference_for(const Booking& booking, const LinkKey* shunned, Bars& bars) const {
  const auto permitted = [this, shunned, &bars](const LinkKey& link) {
    const bool same = shunned != nullptr && link == *shunned;
    const bool spent = !same && at_budget(link);
    bars.same_link |= same;
    bars.over_budget |= spent;
    return !same && !spent;
  };
  // A RELEASE or an ABORT that is repeated there would stop the new copy.
  const auto open = [this, &booking, &bars,
                     neighbours =
                         Neighbours(state_, *booking.job, &booking)](const NodeAccount& node) {
    if (neighbours.bar(node)) {
      bars.layout = true;
      return false;
    }
    const bool owes = std::ranges::any_of(node.bookings, [&](BookingId id) {
      const Booking& other = state_.ledger().booking(id);
      return other.releasing && other.attempt.task == booking.attempt.task &&
             other.job->key == booking.job->key;
    });
    bars.unanswered |= owes;
    return !owes;
  };
  Preference preference{.avoid = booking.failed_targets, .permitted = permitted, .open = open};
  if (const auto& topology = booking.job->layout.topology; topology && topology->required) {
    preference.within = domain_in_use(state_.ledger(), booking.job->key, topology->label);
  }
  return preference;
}

std::optional<Hindrance> Mover::move(const Booking& booking, const LinkKey* shunned,
                                     std::string why) {
  Bars bars;
  const Preference preference = preference_for(booking, shunned, bars);
  auto outcome = state_.find(*booking.job, demand_for(booking, shunned), preference);
  auto* found = std::get_if<Found>(&outcome);
  if (found == nullptr && bars.over_budget) {
    return Hindrance{Hindrance::Kind::budget,
                     "the links of the better places have their fill of migrations under way"};
  }
  if (found == nullptr && bars.unanswered) {
    return Hindrance{Hindrance::Kind::no_place,
                     "the only better place has yet to answer the end of its last migration"};
  }
  if (found == nullptr && (bars.layout || preference.passed_over)) {
    return Hindrance{Hindrance::Kind::no_place, "its constraints rule out every better place"};
  }
  if (found == nullptr) {
    return Hindrance{Hindrance::Kind::no_place,
                     bars.same_link ? "every other place with room is on the same link"
                                    : "there is no better place: a move " +
                                          std::get<Miss>(outcome).status().message};
  }

  effects_.push_back(precopy(booking, std::move(*found), std::move(why), shunned != nullptr));
  state_.apply(effects_.back());
  return std::nullopt;
}

std::optional<Effect> Mover::suppose_move(const Booking& booking, std::string why,
                                          std::vector<Effect>& booked) {
  Bars bars;
  JobSpec at_target = *booking.job;
  at_target.demand = demand_for(booking, nullptr);
  Preference preference = preference_for(booking, nullptr, bars);
  // Nothing is wrong with the task, so it keeps to the domain that its job only prefers, too.
  if (const auto topology = topology_of(*booking.job, state_.context.policy->placement);
      topology && booking.job->tasks > 1) {
    preference.within = domain_in_use(state_.ledger(), booking.job->key, topology->label);
  }
  auto outcome = state_.find(at_target, at_target.demand, preference);
  auto* found = std::get_if<Found>(&outcome);
  if (found == nullptr) {
    return std::nullopt;
  }
  // No real attempt has the number 0.
  const Placed trial{.attempt = {static_cast<std::int32_t>(booked.size()), 0},
                     .placement = found->placement,
                     .job = std::make_shared<const JobSpec>(std::move(at_target))};
  state_.apply(booked.emplace_back(Effect{booking.job->key, state_.name, trial}));
  supposed_.emplace_back(&booking, state_.ledger().find_booking(booking.job->key, trial.attempt));
  return precopy(booking, std::move(*found), std::move(why), false);
}

Effect Mover::precopy(const Booking& booking, Found found, std::string why, bool troubled) const {
  // It has to leave again as soon as it may: perhaps its own load is the trouble.
  const Context& context = state_.context;
  const bool restless = booking.attempt.leg > 0 &&
                        context.now.engine < booking.next_move + context.policy->migration.cooldown;
  const Move planned{.source = booking.attempt,
                     .from = booking.placement,
                     .to = std::move(found.placement),
                     .copy_rate = copy_rate(booking),
                     .aborted = booking.aborts,
                     .futile = troubled && restless ? booking.futile_moves + 1 : 0};
  return {booking.job->key, state_.name,
          Migrated{.move = std::make_shared<const Move>(planned),
                   .deadline = context.now.engine + context.policy->migration.step_timeout,
                   .message = found.message.empty() ? std::move(why) : why + "; " + found.message,
                   .job = booking.job}};
}

BitsPerSecond Mover::copy_rate(const Booking& booking) const {
  if (booking.links.empty()) {
    return {};
  }
  BitsPerSecond rate = state_.context.policy->migration.copy_bandwidth;
  for (const LinkKey& link : booking.links) {
    rate = std::min(rate, {state_.ledger().find_link(link)->rate.count / copy_divisor});
  }
  return rate;
}

}  // namespace weir
