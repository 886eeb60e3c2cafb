#include "core/cluster/tenancy.hpp"

#include <algorithm>
#include <set>
#include "core/lending/sizing.hpp"
#include "core/model/lookup.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

template <typename Visit>
void each_present(const ClusterLedger& ledger, const Overlay& overlay, const NodeAccount& node,
                  Visit visit) {
  for (const BookingId id : node.bookings) {
    if (!overlay.absent.contains(id)) {
      visit(ledger.booking(id));
    }
  }
}

template <typename Visit>
void each_held_place(const ClusterLedger& ledger, const Overlay& overlay, const NodeAccount& node,
                     Visit visit) {
  const Holds::Places* holders = ledger.holds().on_node(node.spec->name);
  if (holders == nullptr) {
    return;
  }
  for (const auto& [job, places] : *holders) {
    if (overlay.lifted.contains(job)) {
      continue;
    }
    const HeldRoom& room = ledger.holds().all().at(job);
    for (const std::size_t place : places) {
      visit(room, room.hold.places[place]);
    }
  }
}

}  // namespace

void add_lent_room(NodeState& row, const ClusterLedger& ledger, const Overlay& overlay,
                   const NodeAccount& node) {
  LentRoom& lent = row.lent.emplace();
  const Loan* loan = ledger.find_loan(node.id);
  if (loan == nullptr) {
    return;
  }
  lent = {loan->lease, loan->state};
  if (loan->state != LoanState::open) {
    return;
  }
  lent.until = loan->until;
  Amounts borrowed;
  Amounts owned;
  Amounts held;  // Beyond what the borrowers that it waits for will leave.
  std::set<BookingId> awaited;
  each_held_place(ledger, overlay, node, [&](const HeldRoom& room, const Placement& /*place*/) {
    if (lease_role_of(*room.job) == LeaseRole::borrower) {
      add(held, amounts_of(room.job->demand.resources));
      awaited.insert(room.awaited.begin(), room.awaited.end());
    }
  });
  each_present(ledger, overlay, node, [&](const Booking& booking) {
    const bool borrows = lease_role_of(*booking.job) == LeaseRole::borrower;
    const Amounts amounts = amounts_of(booking.resources());
    add(borrows ? borrowed : owned, amounts);
    add(held, amounts, borrows && awaited.contains(booking.id) ? -1 : 0);
  });
  const Units capacity = loan->kept.empty() ? Units{} : capacity_of(*node.spec);
  for (const auto& [resource, size] : loan->size) {
    Sum left = size;
    // The owner's tasks that were placed since the loan was sized.
    if (const auto *kept = lookup(loan->kept, resource), *total = lookup(capacity, resource);
        kept != nullptr && total != nullptr) {
      left = std::min<Sum>(left, *total - *kept - owned[resource]);
    }
    lent.left[resource] = static_cast<std::int64_t>(
        std::max<Sum>(left - borrowed[resource] - std::max<Sum>(held[resource], 0), 0));
  }
  for (std::size_t card = 0; card < std::min(row.cards.size(), loan->kept_on_cards.size());
       ++card) {
    row.cards[card].kept = static_cast<std::int16_t>(loan->kept_on_cards[card].count);
  }
}

void add_camps(NodeState& row, const ClusterLedger& ledger, const Overlay& overlay,
               const NodeAccount& node, const Policy& policy) {
  std::set<Camp> on_node;
  std::map<std::size_t, std::set<Camp>> on_cards;
  const auto enter = [&](const JobSpec& job, const Placement& place) {
    for (const Camp camp : camps_of(policy, job)) {
      if (!policy.rules[camp.rule].apart_on_cards) {
        on_node.insert(camp);
        continue;
      }
      for (const CardGrant& grant : place.cards) {
        if (const auto card = index_of(node.spec->cards, grant.name)) {
          on_cards[*card].insert(camp);
        }
      }
    }
  };
  each_present(ledger, overlay, node,
               [&](const Booking& booking) { enter(*booking.job, booking.placement); });
  each_held_place(ledger, overlay, node,
                  [&](const HeldRoom& room, const Placement& place) { enter(*room.job, place); });
  row.camps.assign(on_node.begin(), on_node.end());
  for (const auto& [card, camps] : on_cards) {
    row.card_camps.emplace_back(camps.begin(), camps.end());
    row.cards[card].company = static_cast<std::uint16_t>(row.card_camps.size());
  }
}

}  // namespace weir
