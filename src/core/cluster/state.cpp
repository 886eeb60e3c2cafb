#include "core/cluster/state.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"
#include "core/rules/conditions.hpp"

namespace weir {

ClusterState::ClusterState(std::string cluster_name)
    : name(std::move(cluster_name)),
      context{.policy = std::make_shared<const Policy>()},
      allocator_({ledger_, readings, freshness, overlay, context, calendar_, rates_},
                 *context.policy) {}

void ClusterState::enter(Context next) {
  if (next.tick != context.tick) {
    gains.clear();
  }
  const Context last = std::exchange(context, std::move(next));
  const Rates rates = context.rates == last.rates ? rates_
                      : context.rates             ? context.rates->of(name)
                                                  : Rates{};
  const bool rerated = std::exchange(rates_, rates) != rates;
  if (context.policy != last.policy) {
    set_policy();
  } else if (rerated) {
    allocator_.reprice(*context.policy);
  }
  if (calendar_.next_change().value_or(WallTime::max()) <= context.now.wall) {
    calendar_ = LeaseCalendar(*context.policy, name, context.now.wall);
  }
}

void ClusterState::set_policy() {
  allocator_.set_policy(*context.policy);
  calendar_ = LeaseCalendar(*context.policy, name, context.now.wall);
  dirty.mark_all(ledger_);
  std::erase_if(owners, [&](const auto& owner) {
    return calendar_.governing(ledger_.node(owner.first).spec->labels) == nullptr;
  });
}

Demand ClusterState::conditioned(const JobSpec& job, Demand demand) const {
  demand.conditions = conditions_of(*context.policy, job, context.now.wall);
  if (demand.conditions.role == LeaseRole::borrower && job.duration) {
    demand.conditions.outlasts = calendar_.last_change_before(context.now.wall + *job.duration);
  }
  return demand;
}

Request ClusterState::request_for(const JobSpec& job, const Demand& demand) const {
  return Request(conditioned(job, demand));
}

void ClusterState::take_back(const std::vector<Effect>& placements) {
  for (const Effect& effect : placements) {
    apply({effect.job, name, Freed{std::get<Placed>(effect.change).attempt}});
  }
  ledger_.reuse_ids(placements.size());
}

void ClusterState::load(ClusterLedger ledger, ClusterEstimates estimates) {
  ledger_ = std::move(ledger);
  static_cast<ClusterEstimates&>(*this) = std::move(estimates);
  readings.add_tenants(ledger_);
  allocator_.reprice(*context.policy);
  dirty.mark_all(ledger_);
  for (const NodeId node : ledger_.all_nodes()) {
    supply.count(ledger_.node(node), 1);
  }
}

std::variant<Found, Miss> ClusterState::find(const JobSpec& job, const Demand& demand,
                                             const Preference& preference) {
  allocator_.refresh(dirty);
  return allocator_.find(conditioned(job, demand), preference);
}

Survey ClusterState::survey(const JobSpec& job, const Demand& demand,
                            const Preference& preference) {
  allocator_.refresh(dirty);
  return allocator_.survey(conditioned(job, demand), preference, context.now.metrics);
}

void ClusterState::lift(const JobKey& holder, bool lifted) {
  if (lifted) {
    overlay.lifted.insert(holder);
  } else {
    overlay.lifted.erase(holder);
  }
  mark_hold(holder);
}

void ClusterState::suppose_absent(const Booking& booking, bool absent) {
  if (absent) {
    overlay.absent.insert(booking.id);
  } else {
    overlay.absent.erase(booking.id);
  }
  dirty.mark(booking);
}

void ClusterState::mark_hold(const JobKey& holder) {
  const HeldRoom* room = lookup(ledger_.holds().all(), holder);
  if (room == nullptr) {
    return;
  }
  for (const Placement& place : room->hold.places) {
    if (const NodeAccount* node = ledger_.find_node(place.node)) {
      dirty.nodes.insert(node->id);
    }
    for (const LinkName& link : place.links()) {
      if (link.shared) {
        dirty.shared_links.insert(link.name);
      }
    }
  }
}

void ClusterState::count_supply(const std::string& node, std::int64_t sign) {
  if (node.empty()) {
    supply.note_link_change();
  } else if (const NodeAccount* account = ledger_.find_node(node)) {
    supply.count(*account, sign);
  }
}

std::vector<std::string> ClusterState::differences_from_rebuild() {
  allocator_.refresh(dirty);
  return allocator_.differences_from_rebuild(*context.policy);
}

void ClusterState::apply(const Effect& effect) {
  std::visit(
      Overloaded{
          [&](const NodeSet& set) { set_node(effect, *set.node); },
          [&](const NodeRemoved& gone) { remove_node(effect, *ledger_.find_node(gone.name)); },
          [&](const LinkSet& set) { change_part(effect, {}, set.link.name); },
          [&](const LinkRemoved& gone) {
            forget_readings({.name = gone.name});
            change_part(effect, {}, gone.name);
          },
          [&](const HealthSet& health) { change_part(effect, health.node, health.name); },
          [&](const CordonSet& cordon) { change_part(effect, cordon.node, cordon.card); },
          [&](const LivenessSet& set) { set_liveness(effect, set); },
          [&](const Placed& placed) {
            record(effect);
            const Booking& booking = *ledger_.find_booking(effect.job, placed.attempt);
            readings.add_tenant(booking);
            dirty.mark(booking);
          },
          [&](const LoanSet& set) { set_loan(effect, set); },
          [&](const Repriced&) {
            record(effect);
            allocator_.reprice(*context.policy);
          },
          [&](const RoomHeld&) {
            mark_hold(effect.job);
            record(effect);
            mark_hold(effect.job);
          },
          [&](const Confirmed& confirmed) { change_booking(effect, confirmed.attempt); },
          [&](const Withdrawn& withdrawn) { change_booking(effect, withdrawn.attempt); },
          [&](const Freed& freed) { change_booking(effect, freed.attempt); },
          [&](const MarkedBursty& marked) {
            record(effect);
            follow(effect.job, marked.attempt);
          },
          [&](const Migrated& migrated) {
            record(effect);
            if (migrated.step == Step::precopy) {
              const Booking& target = *ledger_.find_booking(effect.job, migrated.move->target());
              readings.add_tenant(target);
              roll_call.expect(target);
            }
            follow(effect.job, migrated.move->source);
            follow(effect.job, migrated.move->target());
          },
          [&](const auto&) { record(effect); },
      },
      effect.change);
}

void ClusterState::set_node(const Effect& effect, const NodeSpec& spec) {
  const NodeAccount* known = ledger_.find_node(spec.name);
  const std::shared_ptr<const NodeSpec> before = known != nullptr ? known->spec : nullptr;
  if (known != nullptr) {
    for (const LinkSpec& link : before->links) {
      if (!index_of(spec.links, link.name)) {
        forget_readings({known->id, link.name});
      }
    }
  }
  change_part(effect, spec.name, {});
  const NodeId id = ledger_.find_node(spec.name)->id;
  readings.describe(id, before.get(), spec);
  if (calendar_.governing(spec.labels) == nullptr) {
    owners.erase(id);
  } else if (OwnerUse* owner = lookup(owners, id)) {
    owner->describe(spec);
  }
}

void ClusterState::remove_node(const Effect& effect, const NodeAccount& node) {
  for (const LinkSpec& link : node.spec->links) {
    forget_readings({node.id, link.name});
  }
  const auto other_ends = retire_all(node);
  for (const LinkSpec& link : node.spec->links) {
    own_load.forget(LinkKey{node.id, link.name});
  }
  supply.count(node, -1);
  own_load.forget(node.id);
  readings.forget(node.id);
  owners.erase(node.id);
  dirty.nodes.insert(node.id);
  dirty.reliefs |= only(Relief::fleet);
  record(effect);
  for (const auto& [job, leg] : other_ends) {
    follow(job, leg);
  }
}

/// A loan that only shrinks helps nobody, and one that only grows none but those that lack room.
void ClusterState::set_loan(const Effect& effect, const LoanSet& set) {
  const NodeId node = ledger_.find_node(set.node)->id;
  const Loan* before = ledger_.find_loan(node);
  if (before == nullptr || !set.loan ||
      std::tie(before->lease, before->state, before->until) !=
          std::tie(set.loan->lease, set.loan->state, set.loan->until)) {
    dirty.reliefs |= only(Relief::fleet);
  } else if (!std::ranges::equal(before->size, set.loan->size, std::greater_equal{}) ||
             before->kept_on_cards != set.loan->kept_on_cards) {
    dirty.reliefs |= only(Relief::departure);
  }
  record(effect);
  dirty.nodes.insert(node);
}

void ClusterState::set_liveness(const Effect& effect, const LivenessSet& set) {
  std::vector<std::pair<JobKey, AttemptId>> other_ends;
  if (set.liveness == Liveness::lost) {
    other_ends = retire_all(*ledger_.find_node(set.node));
  }
  change_part(effect, set.node, {});
  for (const auto& [job, leg] : other_ends) {
    follow(job, leg);
  }
}

/// With no node, `part` is a shared link.
void ClusterState::change_part(const Effect& effect, const std::string& node,
                               const std::string& part) {
  count_supply(node, -1);
  record(effect);
  count_supply(node, 1);
  dirty.mark({node.empty() ? LinkKey::shared : ledger_.find_node(node)->id, part});
  dirty.reliefs |= only(Relief::fleet);
}

/// For an effect that confirms, withdraws or frees a booking, which may have gone with its node.
void ClusterState::change_booking(const Effect& effect, AttemptId leg) {
  const Booking* booking = ledger_.find_booking(effect.job, leg);
  if (booking == nullptr) {
    return;
  }
  const std::optional<AttemptId> other_end = booking->other_end();
  const bool freed = std::holds_alternative<Freed>(effect.change);
  if (freed) {
    retire(*booking);
  }
  record(effect);
  if (other_end) {
    follow(effect.job, leg);
    follow(effect.job, *other_end);
  } else if (!freed) {
    own_load.follow(*booking, context);
    if (readings.has_outlook(*booking)) {
      dirty.suspect_bookings.insert(booking->id);
    }
  }
}

/// After a change to a booking's part in a migration, or to its spare room.
void ClusterState::follow(const JobKey& job, AttemptId leg) {
  if (const Booking* booking = ledger_.find_booking(job, leg)) {
    own_load.follow(*booking, context);
    dirty.mark(*booking);
    dirty.reliefs |= only(Relief::channel);
    dirty.suspect_links.insert(booking->links.begin(), booking->links.end());
  }
}

/// For a link that is about to lose its registration.
void ClusterState::forget_readings(const LinkKey& link) {
  readings.forget(ledger_, link, dirty);
  freshness.forget(link);
  if (ledger_.find_link(link)->bookings.empty()) {
    own_load.forget(link);
  }
}

std::vector<std::pair<JobKey, AttemptId>> ClusterState::retire_all(const NodeAccount& node) {
  std::vector<std::pair<JobKey, AttemptId>> other_ends;
  for (const BookingId id : node.bookings) {
    const Booking& booking = ledger_.booking(id);
    retire(booking);
    if (const auto other = booking.other_end()) {
      other_ends.emplace_back(booking.job->key, *other);
    }
  }
  return other_ends;
}

/// For a booking that is about to end.
void ClusterState::retire(const Booking& booking) {
  readings.remove_tenant(booking);
  own_load.free(booking, context);
  if (OwnerUse* owner = lookup(owners, booking.node)) {
    owner->note_leaving(booking, context);
  }
  for (const LinkKey& link : booking.links) {
    if (const LinkAccount* account = ledger_.find_link(link);
        !account->rate && account->bookings.size() == 1) {
      own_load.forget(link);
    }
  }
  dirty.mark(booking);
  dirty.reliefs |= only(Relief::departure);
  if (!booking.links.empty()) {
    dirty.reliefs |= only(Relief::channel);
  }
}

}  // namespace weir
