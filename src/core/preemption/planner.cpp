#include "core/preemption/planner.hpp"

#include <algorithm>
#include <utility>

#include "core/cluster/domain.hpp"
#include "core/cluster/lifting.hpp"
#include "core/migration/defragmenter.hpp"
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

std::optional<Proposal> plan_kind(ClusterState& state, const Petition& petition, HoldKind kind) {
  const Order& order = petition.order;
  const Lifting lifting(state, order, false);
  auto proposal = petition.keep ? plan_on_held_nodes(state, order, kind) : std::nullopt;
  return proposal ? proposal : plan_anywhere(state, order, kind);
}

/// Where not even the young would do, the old alone will not.
std::optional<Proposal> plan_evictions(ClusterState& state, const Petition& petition) {
  if (!petition.order.evicts && !petition.order.replaces) {
    return std::nullopt;
  }
  const auto proposal = plan_kind(state, petition, HoldKind::pending);
  auto at_once = proposal && proposal->hold.kind == HoldKind::pending
                     ? plan_kind(state, petition, HoldKind::evicting)
                     : std::nullopt;
  return at_once ? at_once : proposal;
}

/// Evictions stand until their review, and moves until one is aborted or they have taken too long.
bool goes_on(ClusterState& state, const Petition& petition, const HeldRoom& room) {
  const auto is_moving = [&](BookingId id) {
    const Booking* booking = state.ledger().find_booking(id);
    return booking == nullptr || booking->role == Role::leaving || booking->releasing;
  };
  constexpr int most_timeouts = 10;
  const Context& context = state.context;
  const bool moving =
      room.hold.kind == HoldKind::moving &&
      std::ssize(room.hold.places) >= petition.order.together &&
      context.now.engine <
          room.hold.start + (most_timeouts * context.policy->migration.step_timeout) &&
      std::ranges::all_of(room.awaited, is_moving);
  if (!moving && (room.hold.kind != HoldKind::evicting || !petition.keep)) {
    return false;
  }
  const Lifting lifting(state, petition.order, false);
  return still_stands(state, petition.order, room);
}

}  // namespace

Planned plan_room(ClusterState& state, const Petition& petition) {
  const Order& order = petition.order;
  if (!order.cluster.empty() && order.cluster != state.name) {
    return {};
  }
  const HeldRoom* room = lookup(state.ledger().holds().all(), order.job->key);
  if (room != nullptr && goes_on(state, petition, *room)) {
    return {Proposal{room->hold}};
  }
  Planned planned{petition.evicts_first ? plan_evictions(state, petition) : std::nullopt};
  if (!planned.proposal && petition.may_move) {
    // A moved task has no right to the room of other holds, whatever the order has.
    state.lift(order.job->key, true);
    planned = plan_moves(state, order);
    state.lift(order.job->key, false);
  }
  if (!planned.proposal && !petition.evicts_first) {
    planned.proposal = plan_evictions(state, petition);
  }
  if (!planned.proposal && petition.may_wait) {
    auto proposal = plan_kind(state, petition, HoldKind::waiting);
    if (proposal && !is_pointless(state.ledger(), *order.job, proposal->hold)) {
      planned.proposal = std::move(proposal);
    }
  }
  return planned;
}

}  // namespace weir
