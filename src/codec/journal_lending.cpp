#include "codec/journal_lending.hpp"

#include "codec/journal_lists.hpp"
#include "codec/journal_parts.hpp"
#include "codec/tariff_message.hpp"

namespace weir {
namespace {

constexpr auto stored_loan_states = spell<LoanState, Stored::LoanSet::State>({
    {LoanState::unselected, Stored::LoanSet::UNSELECTED},
    {LoanState::open, Stored::LoanSet::OPEN},
    {LoanState::closed, Stored::LoanSet::CLOSED},
    {LoanState::stale, Stored::LoanSet::STALE},
    {LoanState::strained, Stored::LoanSet::STRAINED},
});

constexpr auto stored_rental_phases = spell<RentalPhase, Stored::Rental::Phase>({
    {RentalPhase::requested, Stored::Rental::REQUESTED},
    {RentalPhase::running, Stored::Rental::RUNNING},
    {RentalPhase::draining, Stored::Rental::DRAINING},
    {RentalPhase::returned, Stored::Rental::RETURNED},
    {RentalPhase::unwanted, Stored::Rental::UNWANTED},
    {RentalPhase::gone, Stored::Rental::GONE},
    {RentalPhase::ended, Stored::Rental::ENDED},
});

WallTime wall_time(std::int64_t count) {
  return WallTime{Duration{count}};
}

void store_loan(const Loan& loan, Stored::LoanSet::Loan& out) {
  out.set_lease(loan.lease);
  out.set_state(stored_loan_states.write(loan.state));
  store_units(loan.size, *out.mutable_size());
  store_units(loan.kept, *out.mutable_kept());
  for (const Milli share : loan.kept_on_cards) {
    out.add_kept_on_cards_milli(share.count);
  }
  if (loan.until) {
    out.set_until_us(microseconds(*loan.until));
  }
  if (loan.reclaim) {
    out.set_reclaim_since_us(microseconds(loan.reclaim->since));
    out.set_thinned(loan.reclaim->thinned);
  }
}

Loan load_loan(const Stored::LoanSet::Loan& in) {
  Loan loan{.lease = in.lease(),
            .state = stored_loan_states.read(in.state(), Field{"a loan's state"}),
            .size = load_units(in.size()),
            .kept = load_units(in.kept()),
            .until = if_set<WallTime>(in.has_until_us(), Duration{in.until_us()}),
            .reclaim = if_set<Reclaim>(in.has_reclaim_since_us(),
                                       Reclaim{engine_time(in.reclaim_since_us()), in.thinned()})};
  for (const std::int64_t share : in.kept_on_cards_milli()) {
    loan.kept_on_cards.push_back({share});
  }
  return loan;
}

void store_rental(const Rental& rental, Stored::Rental& out) {
  out.set_request(rental.request);
  out.set_group(rental.group);
  out.set_phase(stored_rental_phases.write(rental.phase));
  out.set_node(rental.node);
  out.set_since_us(microseconds(rental.since));
  out.set_until_us(microseconds(rental.until));
  out.set_price(rental.price);
}

Rental load_rental(const Stored::Rental& in) {
  return {in.request(),
          in.group(),
          stored_rental_phases.read(in.phase(), Field{"a rental's phase"}),
          in.node(),
          wall_time(in.since_us()),
          wall_time(in.until_us()),
          in.price()};
}

}  // namespace

void store(const SetTariff& set, Stored::Event& event) {
  write_tariff(set.cluster, set.tariff, *event.mutable_tariff());
}

void store(const JobLoad& given, Stored::Event& event) {
  store(given.job, *event.mutable_load()->mutable_job());
  event.mutable_load()->set_value(given.value);
}

SetTariff load(const Stored::Tariff& in) {
  return {in.cluster(), tariff_in(in)};
}

void store(const LoanSet& set, Stored::Effect& effect) {
  Stored::LoanSet& out = *effect.mutable_loan_set();
  out.set_node(set.node);
  out.set_message(set.message);
  if (set.loan) {
    store_loan(*set.loan, *out.mutable_loan());
  }
}

void store(const Throttled& set, Stored::Effect& effect) {
  Stored::Throttled& out = *effect.mutable_throttled();
  store(set.attempt, *out.mutable_attempt());
  out.set_node(set.node);
  out.set_percent(set.percent);
  out.set_message(set.message);
}

void store(const TariffSet& set, Stored::Effect& effect) {
  write_tariff(set.cluster, set.tariff, *effect.mutable_tariff_set());
  effect.mutable_tariff_set()->set_at_us(microseconds(set.at));
}

void store(const LoadSeen& seen, Stored::Effect& effect) {
  Stored::Load& out = *effect.mutable_load_seen();
  store(seen.job, *out.mutable_job());
  out.set_value(seen.value);
  out.set_at_us(microseconds(seen.at));
}

void store(const NodeRequested& requested, Stored::Effect& effect) {
  Stored::NodeRequested& out = *effect.mutable_node_requested();
  store_rental(requested.rental, *out.mutable_rental());
  store_template(requested.wanted, *out.mutable_wanted());
  store(requested.job, *out.mutable_job());
  out.set_message(requested.message);
}

void store(const RentalSet& set, Stored::Effect& effect) {
  store_rental(set.rental, *effect.mutable_rental_set()->mutable_rental());
  effect.mutable_rental_set()->set_message(set.message);
}

void store(const OverflowShort& set, Stored::Effect& effect) {
  effect.mutable_overflow_short()->set_group(set.group);
  effect.mutable_overflow_short()->set_message(set.message);
}

std::optional<Change> load_lending_change(const Stored::Effect& in) {
  switch (in.change_case()) {
    case Stored::Effect::kLoanSet: {
      const Stored::LoanSet& set = in.loan_set();
      return LoanSet{set.node(), if_set<Loan>(set.has_loan(), load_loan(set.loan())),
                     set.message()};
    }
    case Stored::Effect::kThrottled: {
      const Stored::Throttled& set = in.throttled();
      return Throttled{load(set.attempt()), set.node(), set.percent(), set.message()};
    }
    case Stored::Effect::kTariffSet:
      return TariffSet{in.tariff_set().cluster(), tariff_in(in.tariff_set()),
                       wall_time(in.tariff_set().at_us())};
    case Stored::Effect::kLoadSeen:
      return LoadSeen{load(in.load_seen().job()), in.load_seen().value(),
                      wall_time(in.load_seen().at_us())};
    case Stored::Effect::kNodeRequested: {
      const Stored::NodeRequested& set = in.node_requested();
      return NodeRequested{load_rental(set.rental()), load_template(set.wanted()), load(set.job()),
                           set.message()};
    }
    case Stored::Effect::kRentalSet:
      return RentalSet{load_rental(in.rental_set().rental()), in.rental_set().message()};
    case Stored::Effect::kOverflowShort:
      return OverflowShort{in.overflow_short().group(), in.overflow_short().message()};
    default:
      return std::nullopt;
  }
}

}  // namespace weir
