#include "core/migration/claims.hpp"

#include <utility>

#include "core/migration/mover.hpp"

namespace weir {

Claims::Claims(ClusterState& state, std::vector<Claimant> claimants)
    : state_(state), claimants_(std::move(claimants)) {}

Claims::~Claims() {
  for (const auto& [link, bandwidth] : std::exchange(state_.overlay.claimed, {})) {
    state_.dirty.mark(link);
  }
}

void Claims::hold_against(std::int32_t priority) {
  while (held_ < claimants_.size() &&
         state_.ledger().booking(claimants_[held_].booking).job->priority >= priority) {
    hold(claimants_[held_++]);
  }
}

void Claims::hold(const Claimant& claimant) {
  const Booking& booking = state_.ledger().booking(claimant.booking);
  Demand demand = demand_at_target(booking, state_.context.policy->migration.margin, {});
  const BitsPerSecond wanted = demand.headroom();
  demand.resources.bandwidth = demand.burst_room = {};
  demand.max_loss = demand.max_loss.value_or(1);  // With no bandwidth, it still needs a path.
  const auto could_serve = [&](const LinkKey& link) {
    return link != claimant.link && state_.ledger().find_link(link)->rate >= wanted;
  };
  const auto outcome = state_.find(*booking.job, demand, {.permitted = could_serve});
  if (const auto* found = std::get_if<Found>(&outcome)) {
    const NodeId node = state_.ledger().find_node(found->placement.node)->id;
    for (const LinkName& name : found->placement.links()) {
      state_.overlay.claimed[key_of(node, name)] += wanted;
      state_.dirty.mark(key_of(node, name));
    }
  }
}

}  // namespace weir
