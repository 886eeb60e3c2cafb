#include "core/preemption/planner.hpp"

#include <algorithm>
#include <utility>

#include "core/cluster/domain.hpp"
#include "core/cluster/lifting.hpp"
#include "core/model/lookup.hpp"
#include "core/preemption/plan.hpp"

namespace weir {
namespace {

std::optional<Proposal> plan_anywhere(ClusterState& state, const Order& order, HoldKind kind) {
  const Scopes scopes(state.ledger(), order);
  std::optional<Proposal> best;
  for (const Scope scope : scopes.all()) {
    auto proposal = make_plan(state, order, kind, scope);
    if (proposal && (!best || proposal->cost < best->cost)) {
      best = std::move(proposal);
    }
  }
  return best;
}

std::optional<Proposal> plan_on_held_nodes(ClusterState& state, const Order& order, HoldKind kind) {
  const HeldRoom* room = lookup(state.ledger().holds().all(), order.job->key);
  if (room == nullptr || room->hold.kind != kind) {
    return std::nullopt;
  }
  std::set<NodeId> nodes;
  for (const Placement& place : room->hold.places) {
    if (const NodeAccount* node = state.ledger().find_node(place.node)) {
      nodes.insert(node->id);
    }
  }
  return make_plan(state, order, kind, &nodes);
}

/// Whether each held node will take its task once the awaited bookings have gone.
bool still_stands(ClusterState& state, const Order& order, const HeldRoom& room) {
  const auto suppose_gone = [&](bool gone) {
    for (const BookingId id : room.awaited) {
      if (const Booking* booking = state.ledger().find_booking(id)) {
        state.suppose_absent(*booking, gone);
      }
    }
  };
  std::vector<Effect> booked;
  suppose_gone(true);
  const bool stands = std::ranges::all_of(room.hold.places, [&](const Placement& place) {
    const NodeAccount* node = state.ledger().find_node(place.node);
    return node != nullptr && book_on_trial(state, order, *node, booked);
  });
  state.take_back(booked);
  suppose_gone(false);
  return stands;
}

/// Where one task's end is enough, the order of the queue does what a hold would.
bool is_pointless(const ClusterLedger& ledger, const JobSpec& job, const Hold& hold) {
  if (hold.awaited.size() > 1 || hold.places.size() > 1) {
    return false;
  }
  Amounts left = amounts_of(
      ledger.find_booking(hold.awaited.front().job, hold.awaited.front().attempt)->resources());
  add(left, amounts_of(job.demand.resources), -1);
  return std::ranges::all_of(left, [](const auto& entry) { return entry.second > 0; });
}

}  // namespace

std::optional<Proposal> plan_room(ClusterState& state, const Petition& petition) {
  const Order& order = petition.order;
  if (!order.cluster.empty() && order.cluster != state.name) {
    return std::nullopt;
  }
  const Lifting lifting(state, order, false);
  if (const HeldRoom* room = lookup(state.ledger().holds().all(), order.job->key);
      petition.keep && room != nullptr && room->hold.kind == HoldKind::evicting &&
      still_stands(state, order, *room)) {
    return Proposal{room->hold};
  }
  const auto plan = [&](HoldKind kind) {
    auto proposal = petition.keep ? plan_on_held_nodes(state, order, kind) : std::nullopt;
    return proposal ? proposal : plan_anywhere(state, order, kind);
  };
  // Where not even the young would do, the old alone will not.
  if (auto proposal = order.evicts || order.replaces ? plan(HoldKind::pending) : std::nullopt) {
    auto at_once =
        proposal->hold.kind == HoldKind::pending ? plan(HoldKind::evicting) : std::nullopt;
    return at_once ? at_once : proposal;
  }
  if (auto proposal = petition.may_wait ? plan(HoldKind::waiting) : std::nullopt;
      proposal && !is_pointless(state.ledger(), *order.job, proposal->hold)) {
    return proposal;
  }
  return std::nullopt;
}

}  // namespace weir
