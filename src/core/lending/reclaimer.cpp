#include "core/lending/reclaimer.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include "core/migration/mover.hpp"
#include "core/model/lookup.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

// Percent of a task's speed.
constexpr std::int32_t gentlest = 95;
constexpr std::int32_t half_speed = 50;
constexpr std::int32_t harshest = 10;
/// A throttle has this part of the grace to work in.
constexpr int patience = 4;
constexpr Milli full_card{980};

Amounts held_by(const std::vector<const Booking*>& bookings) {
  Amounts held;
  for (const Booking* booking : bookings) {
    add(held, amounts_of(booking->resources()));
  }
  return held;
}

}  // namespace

Reclaimer::Bookings Reclaimer::borrowers() const {
  Bookings found;
  for (const BookingId id : node_.bookings) {
    const Booking& booking = state_.ledger().booking(id);
    const auto is_it = [&](const Loss& loss) {
      return loss.attempt == booking.attempt && loss.job == booking.job->key;
    };
    if (lease_role_of(*booking.job) == LeaseRole::borrower && !booking.releasing &&
        !booking.in_doubt && std::ranges::none_of(losses_, is_it)) {
      found.push_back(&booking);
    }
  }
  // The first to go: what has not started, what is no gang, the lowest priority, the youngest.
  std::ranges::sort(found, {}, [](const Booking* one) {
    return std::tuple{one->confirmed, one->job->min_tasks > 1, one->job->priority,
                      -one->since.time_since_epoch().count(), ~one->id};
  });
  return found;
}

Reclaimer::Excess Reclaimer::excess_of(const Bookings& bookings, const Units& limit) const {
  Excess excess;
  for (const auto& [resource, held] : held_by(bookings)) {
    if (const std::int64_t* most = lookup(limit, resource); most != nullptr && held > *most) {
      excess.amounts[resource] = held - *most;
    }
  }
  std::map<std::string, Milli> shares;
  for (const Booking* booking : bookings) {
    for (const CardGrant& card : booking->placement.cards) {
      shares[card.name] += card.share;
    }
  }
  for (const auto& [card, share] : shares) {
    if (const Milli used = owner_ != nullptr ? owner_->card(card).latest : Milli{};
        share && used && share + used >= full_card) {
      excess.cards.insert(card);
    }
  }
  return excess;
}

std::optional<Reclaimer::Strain> Reclaimer::closing_of(const Loan& loan) const {
  if (loan.state != LoanState::unselected && loan.state != LoanState::closed) {
    return std::nullopt;
  }
  return Strain{.why = loan.state == LoanState::closed
                           ? fmt::format("the window of lease '{}' has closed", loan.lease)
                           : "no lease selects it",
                .throttle = half_speed,
                .evict_after = grace_ - saving_,
                .last = grace_ - saving_};
}

std::optional<Reclaimer::Strain> Reclaimer::strain_of(const Sizing& sizing,
                                                      const Bookings& all) const {
  if (const Excess excess = excess_of(all, sizing.limit); excess.any()) {
    return strain_by(excess, sizing, all);
  }
  if (!sizing.calm) {
    return Strain{sizing.complaint.empty() ? "its owner has lately suffered" : sizing.complaint,
                  half_speed, grace_ / patience, grace_ / patience, grace_ - saving_};
  }
  return std::nullopt;
}

/// Slowing a task gives back CPU, bandwidth and time on a shared card, but nothing else.
Reclaimer::Strain Reclaimer::strain_by(const Excess& excess, const Sizing& sizing,
                                       const Bookings& all) const {
  Strain strain{.throttle = excess.cards.empty() ? gentlest : half_speed, .last = grace_ - saving_};
  if (!excess.cards.empty()) {
    strain.why = fmt::format("its owner needs card {}", *excess.cards.begin());
  }
  const Amounts held = held_by(all);
  const bool whole_cards = std::ranges::any_of(all, [](const Booking* one) {
    return std::ranges::count(one->placement.cards, whole_card, &CardGrant::share) > 0;
  });
  bool compressible = true;
  for (const auto& [resource, over] : excess.amounts) {
    const Sum holds = held.at(resource);
    strain.why =
        fmt::format("lease '{}' now leaves borrowers {}, and they hold {}", sizing.loan.lease,
                    amount_with_name(resource, holds - over), amount_text(resource, holds));
    if (const std::int64_t* unbooked = lookup(sizing.unbooked, resource);
        unbooked != nullptr && holds > *unbooked) {
      compressible = false;
      strain.last = {};
      continue;
    }
    if (resource == "cpu" || resource == "bandwidth" ||
        (is_accelerator(resource) && !whole_cards)) {
      strain.throttle = std::clamp(static_cast<std::int32_t>(100 * (holds - over) / holds),
                                   harshest, strain.throttle);
      continue;
    }
    compressible = false;
    // An owner that has nothing left cannot wait for a migration.
    if (const std::int64_t* free = lookup(sizing.free, resource);
        free != nullptr && holds >= *free) {
      strain.last = {};
    }
  }
  if (compressible) {
    strain.move_after = strain.evict_after = grace_ / patience;
  } else {
    strain.throttle = 100;
  }
  return strain;
}

Reclaimer::Bookings Reclaimer::to_shed(Bookings staying, const Units& limit) const {
  Bookings shed;
  Excess excess = excess_of(staying, limit);
  for (const Booking* candidate : Bookings{staying}) {
    const auto takes = [&](const auto& amount) { return excess.amounts.contains(amount.first); };
    const auto crowds = [&](const CardGrant& card) { return excess.cards.contains(card.name); };
    if (std::ranges::count(staying, candidate) == 0 ||
        (std::ranges::none_of(amounts_of(candidate->resources()), takes) &&
         std::ranges::none_of(candidate->placement.cards, crowds))) {
      continue;
    }
    // A gang with no task to spare goes whole, so its other tasks here count as gone.
    const JobSpec& job = *candidate->job;
    const auto goes = [&](const Booking* one) {
      return one == candidate || (one->job->key == job.key && job.min_tasks == job.tasks);
    };
    std::ranges::copy_if(staying, std::back_inserter(shed), goes);
    std::erase_if(staying, goes);
    excess = excess_of(staying, limit);
  }
  return shed;
}

/// For the owner's pressure or delay, half go first, and the rest if that has not helped.
Reclaimer::Bookings Reclaimer::leavers(Reclaim& reclaim, const Bookings& all) const {
  const Duration passed = state_.context.now.engine - reclaim.since;
  const bool suffers = !sizing_.complaint.empty();

  if (suffers && passed >= grace_ - saving_) {
    return all;
  }
  Bookings staying;
  Bookings going;
  for (const Booking* booking : all) {
    (booking->role == Role::leaving ? going : staying).push_back(booking);
  }
  Bookings shed = to_shed(staying, sizing_.limit);
  if (suffers && shed.empty() && passed >= grace_ / patience &&
      !std::exchange(reclaim.thinned, true)) {
    shed.assign(staying.begin(), staying.begin() + ((std::ssize(staying) + 1) / 2));
  }
  going.insert(going.end(), shed.begin(), shed.end());
  return going;
}

std::optional<EngineTime> Reclaimer::settle(Sizing sizing, const OwnerUse* owner, Duration grace) {
  const Context& context = state_.context;
  owner_ = owner;
  grace_ = grace;
  saving_ = std::min(context.policy->preemption.grace, grace / 2);
  const Bookings all = borrowers();
  if (!all.empty()) {
    closing_ = closing_of(sizing.loan);
    strain_ = strain_of(sizing, all);
  }
  if (!closing_ && !strain_) {
    set_loan(std::move(sizing.loan), {});
    throttle(all, 100, "the node's owner has room again");
    return std::nullopt;
  }

  const Loan* before = state_.ledger().find_loan(node_.id);
  const bool begins = before == nullptr || !before->reclaim;
  const Reclaim reclaim = begins ? Reclaim{context.now.engine} : before->reclaim.value();
  sizing_ = std::move(sizing);
  Loan& loan = sizing_.loan;
  loan.reclaim = reclaim;
  loan.state = loan.state == LoanState::open ? LoanState::strained : loan.state;
  const Duration passed = context.now.engine - reclaim.since;
  Duration pause = context.policy->migration.interval;
  for (std::optional<Strain>* cause : {&closing_, &strain_}) {
    if (!*cause) {
      continue;
    }
    Strain& strain = cause->value();
    strain.why = fmt::format("node {} is reclaimed: {}", node_.spec->name, strain.why);
    set_loan(loan, begins ? strain.why : "");
    if (strain.throttle < 100) {
      throttle(all, strain.throttle, strain.why);
    }
    for (const Duration step : {strain.move_after, strain.evict_after, strain.last}) {
      pause = step > passed ? std::min(pause, step - passed) : pause;
    }
  }
  return context.now.engine + pause;
}

void Reclaimer::clear() {
  Reclaim& reclaim = sizing_.loan.reclaim.value();
  const Duration passed = state_.context.now.engine - reclaim.since;
  if (strain_ && passed >= strain_->move_after) {
    const Bookings going = leavers(reclaim, borrowers());
    set_loan(sizing_.loan, {});
    for (const Booking* booking : going) {
      remove(*booking, strain_.value(), passed);
    }
  }
  for (const Booking* booking : closing_ ? borrowers() : Bookings{}) {
    remove(*booking, closing_.value(), passed);
  }
}

void Reclaimer::end_loan() {
  set_loan(std::nullopt, {});
  throttle(borrowers(), 100, "the node's cluster no longer has a lease");
}

void Reclaimer::set_loan(std::optional<Loan> loan, std::string message) {
  const Loan* before = state_.ledger().find_loan(node_.id);
  if (loan ? before == nullptr || *before != *loan : before != nullptr) {
    state_.apply(effects_.emplace_back(
        Effect{{}, state_.name, LoanSet{node_.spec->name, std::move(loan), std::move(message)}}));
  }
}

/// A task is slowed once in a reclaim. If its node ignored that, the owner's use would seem to have
/// grown, and slowing it further would make that worse.
void Reclaimer::throttle(const Bookings& all, std::int32_t percent, const std::string& why) {
  for (const Booking* booking : all) {
    if (booking->confirmed && (booking->throttle == 100) != (percent == 100)) {
      state_.apply(effects_.emplace_back(
          Effect{booking->job->key, state_.name,
                 Throttled{booking->attempt, node_.spec->name, percent, why}}));
    }
  }
}

void Reclaimer::remove(const Booking& booking, const Strain& strain, Duration passed) {
  bool waits = booking.role == Role::leaving;
  if (passed < strain.last && booking.confirmed && booking.role == Role::settled) {
    Mover mover(state_, effects_);
    std::optional<Hindrance> hindrance = mover.hindrance(booking, true);
    hindrance = hindrance ? hindrance : mover.move_anywhere(booking, strain.why);
    waits = !hindrance || hindrance->kind == Hindrance::Kind::budget || passed < strain.evict_after;
  }
  if (!waits || passed >= strain.last) {
    losses_.push_back({booking.job->key, booking.attempt, ReleaseCause::reclaimed, strain.why,
                       booking.confirmed ? saving_ : Duration{}});
  }
}

}  // namespace weir
