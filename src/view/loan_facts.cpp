#include "view/loan_facts.hpp"

#include "core/lending/sizing.hpp"
#include "core/model/lookup.hpp"
#include "core/rules/conditions.hpp"

namespace weir::view {

Amounts LoanFacts::borrowed() const {
  Amounts sum;
  for (const BookingId id : node->bookings) {
    if (const Booking& booking = state->ledger().booking(id);
        lease_role_of(*booking.job) == LeaseRole::borrower) {
      add(sum, amounts_of(booking.resources()));
    }
  }
  return sum;
}

Amounts LoanFacts::size() const {
  Amounts amounts;
  if (loan->state == LoanState::unselected || loan->state == LoanState::closed) {
    return amounts;
  }
  for (const auto& [resource, total] : capacity_of(*node->spec)) {
    if (const std::int64_t* capped = lookup(loan->size, resource); total > 0) {
      amounts[resource] = capped != nullptr ? std::min(*capped, total) : total;
    }
  }
  return amounts;
}

void each_loan(Mirror& mirror, const std::function<void(const LoanFacts&)>& visit) {
  for (const auto& [cluster, nodes] : mirror.ledger().clusters()) {
    const ClusterState& state = mirror.cluster(cluster);
    if (!state.ledger().has_loans()) {
      continue;
    }
    for (const NodeId id : state.ledger().all_nodes()) {
      if (const Loan* loan = state.ledger().find_loan(id)) {
        visit({&state, &state.ledger().node(id), loan});
      }
    }
  }
}

}  // namespace weir::view
