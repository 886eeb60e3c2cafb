#include "core/cluster/ledger.hpp"

#include <algorithm>
#include <utility>

#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

void CardAccount::add(const CardGrant& grant, std::int32_t sign) {
  share += grant.share * sign;
  memory += grant.memory * sign;
  queues += grant.queues * sign;
  tenants += sign;
}

void add(HostResources& sum, const HostResources& part, std::int32_t sign) {
  sum.cpu += part.cpu * sign;
  sum.memory += part.memory * sign;
  for (const auto& [name, amount] : part.named) {
    Milli& total = sum.named[name];
    total += amount * sign;
    if (!total) {
      sum.named.erase(name);
    }
  }
}

BitsPerSecond Booking::spare() const {
  return burst_room +
         (role == Role::arriving ? std::max(copy - resources().bandwidth, BitsPerSecond{}) : copy);
}

std::optional<AttemptId> Booking::other_end() const {
  if (role == Role::settled || releasing) {
    return std::nullopt;
  }
  return attempt.at_leg(other_leg);
}

template <typename Edit>
void ClusterLedger::edit(Booking* booking, Edit change) {
  if (booking == nullptr) {
    return;
  }
  const BitsPerSecond before = booking->spare();
  change(*booking);
  if (const BitsPerSecond more = booking->spare() - before) {
    for (const LinkKey& link : booking->links) {
      links_.at(link).spare += more;
    }
  }
  if (booking->role == Role::settled) {
    moving_.erase(booking->id);
  } else {
    moving_.insert(booking->id);
  }
}

void ClusterLedger::apply(const Effect& effect, EngineTime now) {
  const auto change = [&](AttemptId attempt, auto how) {
    edit(booking_of(effect.job, attempt), how);
  };
  std::visit(Overloaded{
                 [&](const NodeSet& set) { set_node(set.node); },
                 [&](const NodeRemoved& removed) { remove_node(removed.name); },
                 [&](const LinkSet& set) { links_[{.name = set.link.name}].rate = set.link.rate; },
                 [&](const LinkRemoved& removed) { remove_link({.name = removed.name}); },
                 [&](const HealthSet& health) { set_health(health); },
                 [&](const CordonSet& cordon) { set_cordon(cordon); },
                 [&](const LivenessSet& set) { set_liveness(set); },
                 [&](const LoanSet& set) { set_loan(set); },
                 [&](const Throttled& set) {
                   change(set.attempt, [&](Booking& booking) {
                     booking.throttle = set.percent;
                     booking.throttled_at = now;
                   });
                 },
                 [&](const Placed& placed) {
                   Booking& booking = book(placed.job, placed.attempt, placed.placement);
                   booking.since = now;
                   if (placed.deferred) {
                     booking.sheltered = now + placed.job->duration.value_or(Duration{});
                   }
                 },
                 [&](const RoomHeld& held) { hold(effect.job, held); },
                 [&](const Repriced& repriced) {
                   prices_ = repriced.prices;
                   priced_at_ = last_booking_;
                 },
                 [&](const Confirmed& confirmed) {
                   change(confirmed.attempt, [&](Booking& booking) {
                     booking.since = booking.confirmed ? booking.since : now;
                     booking.confirmed = true;
                     booking.role = Role::settled;
                   });
                 },
                 [&](const Withdrawn& withdrawn) {
                   if (Booking* booking = booking_of(effect.job, withdrawn.attempt)) {
                     end_migration(*booking);
                     booking->overdue = std::exchange(booking->releasing, true);
                     booking->stuck = false;
                   }
                 },
                 [&](const Freed& freed) {
                   if (const Booking* booking = booking_of(effect.job, freed.attempt)) {
                     free(booking->id);
                   }
                 },
                 [&](const Migrated& migrated) { migrate(effect.job, migrated); },
                 [&](const Stuck& stuck) {
                   change(stuck.attempt,
                          [&](Booking& booking) { booking.stuck = !stuck.message.empty(); });
                 },
                 [&](const MarkedBursty& marked) {
                   change(marked.attempt, [&](Booking& booking) {
                     booking.bursty = true;
                     booking.burst_room = marked.room;
                   });
                 },
                 [&](const MigratableSet& set) {
                   change(set.attempt,
                          [&](Booking& booking) { booking.migratable = set.migratable; });
                 },
                 [](const auto&) {},
             },
             effect.change);
}

/// Either end may have gone with its node.
void ClusterLedger::migrate(const JobKey& job, const Migrated& migrated) {
  const Move& move = *migrated.move;
  Booking* source = booking_of(job, move.source);
  Booking* target = booking_of(job, move.target());
  Booking* commanded = migrated.step == Step::release ? source : target;
  if (commanded != nullptr && commanded->releasing) {
    commanded->overdue = true;  // It is a repeat.
    return;
  }
  if (migrated.step == Step::precopy) {
    edit(&book(source->job, move.target(), move.to), [&](Booking& booking) {
      booking.role = Role::arriving;
      booking.other_leg = move.source.leg;
      booking.futile_moves = move.futile;
      booking.migratable = source->migratable;
      booking.since = source->since;
      booking.copy = move.copy_rate;
      booking.bursty = source->bursty;
      booking.burst_room = source->burst_room;
    });
    edit(source, [&](Booking& booking) {
      booking.role = Role::leaving;
      booking.other_leg = move.target().leg;
      booking.copy = move.copy_rate;
      booking.stuck = false;
    });
  } else if (migrated.step == Step::dual_write) {
    edit(source, [](Booking& booking) { booking.copy = {}; });
    edit(target, [](Booking& booking) { booking.copy = {}; });
  } else if (migrated.step == Step::cutover) {
    edit(source, [](Booking& booking) { booking.in_doubt = true; });
    edit(target, [](Booking& booking) { booking.confirmed = true; });
  } else if (migrated.step == Step::release) {
    edit(source, [](Booking& booking) { booking.releasing = true; });
    edit(target, [&](Booking& booking) {
      booking.role = Role::settled;
      booking.next_move = migrated.next_move;
    });
  } else if (migrated.step == Step::abort) {
    if (target != nullptr) {
      end_migration(*target);
      target->releasing = true;
    }
    edit(source, [&](Booking& booking) {
      booking.next_move = migrated.next_move;
      ++booking.aborts;
      std::erase(booking.failed_targets, move.to.node);
      booking.failed_targets.push_back(move.to.node);
    });
  }
}

void ClusterLedger::hold(const JobKey& job, const RoomHeld& held) {
  HeldRoom room{held.job, held.hold};
  for (const Occupant& occupant : held.hold.awaited) {
    if (const Booking* booking = find_booking(occupant.job, occupant.attempt)) {
      room.awaited.push_back(booking->id);
    }
  }
  std::ranges::sort(room.awaited);
  holds_.set(job, std::move(room));
}

/// One end drops out. A source is then the task's place again. A target stays `arriving`, since
/// its step is still unanswered.
void ClusterLedger::end_migration(Booking& end) {
  const auto settle = [](Booking& booking) {
    booking.role = Role::settled;
    booking.in_doubt = false;
    booking.copy = {};
  };
  if (const auto leg = end.other_end()) {
    Booking* other = booking_of(end.job->key, *leg);
    if (end.role == Role::arriving) {
      edit(other, settle);
    } else {
      edit(other, [](Booking& booking) { booking.copy = {}; });
    }
  }
  edit(&end, settle);
}

Booking& ClusterLedger::book(std::shared_ptr<const JobSpec> job, AttemptId attempt,
                             const Placement& placement) {
  const BookingId id = ++last_booking_;
  NodeAccount& node = nodes_.at(node_ids_.at(placement.node));
  Booking& booking = bookings_[id] = {id, std::move(job), attempt, node.id, placement};
  booking.burst_room = booking.job->demand.burst_room;
  booking.migratable = booking.job->migratable;
  booking_ids_[{booking.job->key, attempt}] = id;
  directory_.add(id, *booking.job);
  node.bookings.insert(node.bookings.end(), id);
  add(node.booked, booking.resources().host, 1);
  debit_cards(node, booking, 1);
  for (const LinkName& name : placement.links()) {
    LinkAccount& link = links_[booking.links.emplace_back(key_of(node.id, name))];
    link.booked += booking.resources().bandwidth;
    link.spare += booking.spare();
    link.bookings.insert(link.bookings.end(), id);
  }
  return booking;
}

void ClusterLedger::free(BookingId id) {
  end_migration(bookings_.at(id));
  const auto entry = bookings_.extract(id);
  const Booking& booking = entry.mapped();
  booking_ids_.erase(std::pair{booking.job->key, booking.attempt});
  NodeAccount& node = nodes_.at(booking.node);
  directory_.remove(id, *booking.job);
  node.bookings.erase(id);
  add(node.booked, booking.resources().host, -1);
  debit_cards(node, booking, -1);
  for (const LinkKey& key : booking.links) {
    LinkAccount& link = links_.at(key);
    link.booked -= booking.resources().bandwidth;
    link.spare -= booking.spare();
    link.bookings.erase(id);
    if (!link.rate && link.bookings.empty()) {
      links_.erase(key);
    }
  }
}

/// A card that has left the node is skipped, and debited again if its name comes back.
void ClusterLedger::debit_cards(NodeAccount& node, const Booking& booking, std::int32_t sign) {
  for (const CardGrant& grant : booking.placement.cards) {
    if (const auto card = index_of(node.spec->cards, grant.name)) {
      node.cards[*card].add(grant, sign);
    }
  }
}

Booking* ClusterLedger::booking_of(const JobKey& job, AttemptId attempt) {
  const BookingId* id = lookup(booking_ids_, std::pair{job, attempt});
  return id != nullptr ? &bookings_.at(*id) : nullptr;
}

const Booking* ClusterLedger::find_booking(const JobKey& job, AttemptId attempt) const {
  const BookingId* id = lookup(booking_ids_, std::pair{job, attempt});
  return id != nullptr ? &bookings_.at(*id) : nullptr;
}

const Booking* ClusterLedger::find_booking(BookingId id) const {
  return lookup(bookings_, id);
}

const NodeAccount* ClusterLedger::find_node(const std::string& name) const {
  const NodeId* id = lookup(node_ids_, name);
  return id != nullptr ? find_node(*id) : nullptr;
}

const Loan* ClusterLedger::find_loan(NodeId node) const {
  return lookup(loans_, node);
}

const NodeAccount* ClusterLedger::find_node(NodeId id) const {
  return lookup(nodes_, id);
}

const LinkAccount* ClusterLedger::find_link(const LinkKey& key) const {
  return lookup(links_, key);
}

std::vector<LinkKey> ClusterLedger::all_links() const {
  return sorted_keys(links_);
}

void ClusterLedger::reindex() {
  node_order_ = sorted_keys(nodes_);
  booking_ids_.reserve(bookings_.size());
  for (const auto& [id, node] : nodes_) {
    node_ids_[node.spec->name] = id;
    directory_.add(id, *node.spec);
  }
  for (const auto& [id, booking] : bookings_) {
    booking_ids_[{booking.job->key, booking.attempt}] = id;
    directory_.add(id, *booking.job);
    if (booking.role != Role::settled) {
      moving_.insert(id);
    }
  }
}

}  // namespace weir
