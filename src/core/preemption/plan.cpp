#include "core/preemption/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/cluster/lineup.hpp"
#include "core/preemption/clearing.hpp"

namespace weir {
namespace {

/// A whole plan is checked for needless victims while victims times tasks are no more than this.
constexpr std::size_t most_rechecks = 4096;

/// Its tasks are booked on trial, and taken back at its end.
class Plan {
 public:
  Plan(ClusterState& state, const Order& order, HoldKind kind, const std::set<NodeId>* scope)
      : state_(state),
        order_(order),
        kind_(kind),
        scope_(scope),
        choice_(kind == HoldKind::waiting
                    ? make_soonest_choice()
                    : make_victim_choice(state.context.policy->preemption.victims)),
        selection_(state, order, kind),
        clearing_(state, *order.job, selection_, *choice_, scope) {}

  std::optional<Proposal> make() {
    std::optional<Proposal> proposal = try_out();
    state_.take_back(std::exchange(booked_, {}));
    return proposal;
  }

 private:
  /// The tasks that must go together, and then as many more as it has the right to.
  std::optional<Proposal> try_out() {
    const auto needed = static_cast<std::size_t>(order_.together);
    const std::size_t wanted = kind_ == HoldKind::waiting ? needed : order_.most;
    Neighbours neighbours(state_, *order_.job, nullptr, order_.replaces);
    Lineup lineup(state_.ledger(), order_);
    for (auto index = lineup.next(neighbours); index && booked_.size() < wanted;
         index = lineup.next(neighbours)) {
      selection_.draft.tasks = static_cast<std::int64_t>(std::max(needed, booked_.size() + 1));
      lineup.note(add_task(*index, neighbours));
    }
    if (booked_.size() < needed) {
      return std::nullopt;
    }
    selection_.draft.tasks = std::ssize(booked_);
    Proposal proposal = propose();
    spare_the_needless(proposal);
    if (proposal.hold.awaited.empty() && order_.replaces) {
      proposal.hold.awaited = own_releases();
    }
    return proposal.hold.awaited.empty() ? std::nullopt : std::optional{std::move(proposal)};
  }

  bool add_task(std::size_t index, Neighbours& neighbours) {
    const std::size_t before = selection_.size();
    const NodeAccount* node = clear_for(index, neighbours);
    if (node == nullptr || !meet_limits() || !book(*node)) {
      selection_.shrink_to(before);
      return false;
    }
    neighbours.add(*node);
    return true;
  }

  const NodeAccount* clear_for(std::size_t index, const Neighbours& neighbours) {
    if (const std::string& home = order_.home_of(index); !home.empty()) {
      const NodeAccount* node = state_.ledger().find_node(home);
      const bool open = node != nullptr && (scope_ == nullptr || scope_->contains(node->id)) &&
                        !neighbours.bar(*node);
      return open && clearing_.clear(*node) ? node : nullptr;
    }
    const auto open = [&](const NodeAccount& node) { return !neighbours.bar(node); };
    const auto outcome = state_.find(*order_.job, order_.job->demand,
                                     {.avoid = order_.avoid, .open = open, .within = scope_});
    if (const auto* found = std::get_if<Found>(&outcome)) {
      return state_.ledger().find_node(found->placement.node);
    }
    return clearing_.clear_best(neighbours);
  }

  /// Picks more victims, anywhere in the cluster, while the order would pass a limit.
  bool meet_limits() {
    while (const auto limit = order_.rights->passed_limit(selection_.draft)) {
      const auto [entry, added] = counted_.try_emplace(*limit);
      if (added) {
        entry->second = clearing_.by_cost(counted_towards(*limit));
      }
      if (std::ranges::none_of(entry->second,
                               [&](const Booking* booking) { return selection_.pick(*booking); })) {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::set<BookingId> counted_towards(std::pair<PoolId, ResourceId> limit) const {
    const ClusterLedger& ledger = state_.ledger();
    std::set<BookingId> bookings;
    for (const auto& [pool, ids] : ledger.directory().by_pool()) {
      if (order_.rights->lies_in(pool, limit.first)) {
        std::ranges::copy_if(ids, std::inserter(bookings, bookings.end()), [&](BookingId id) {
          return !ledger.booking(id).releasing &&
                 order_.rights->takes(*ledger.booking(id).job, limit.second);
        });
      }
    }
    return bookings;
  }

  bool book(const NodeAccount& node) { return book_on_trial(state_, order_, node, booked_); }

  /// A gang that is taken whole, or a victim for a limit, can make an earlier victim needless.
  void spare_the_needless(Proposal& proposal) {
    if (selection_.size() < 2 || selection_.size() * booked_.size() > most_rechecks) {
      return;
    }
    std::vector<const NodeAccount*> nodes;
    for (const Placement& place : places()) {
      nodes.push_back(state_.ledger().find_node(place.node));
    }
    Clearing::Picks picks = selection_.picks_from(0);
    const std::int64_t tasks = selection_.draft.tasks;
    const auto redo = [&](const Clearing::Picks& some) {
      state_.take_back(std::exchange(booked_, {}));
      selection_.shrink_to(0);
      selection_.draft.tasks = order_.together;  // Each victim had its ground when it was picked.
      const bool picked = std::ranges::all_of(some, [&](const Booking* booking) {
        return state_.overlay.absent.contains(booking->id) || selection_.pick(*booking);
      });
      selection_.draft.tasks = tasks;
      return picked && !order_.rights->passed_limit(selection_.draft) &&
             std::ranges::all_of(nodes, [&](const NodeAccount* node) { return book(*node); });
    };
    for (std::size_t spared = picks.size(); spared-- > 0;) {
      Clearing::Picks rest = picks;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(spared));
      if (redo(rest)) {
        picks = std::move(rest);
        proposal = propose();
      }
    }
  }

  [[nodiscard]] std::vector<Occupant> own_releases() const {
    std::vector<Occupant> releases;
    for (const BookingId id : state_.ledger().directory().named(order_.job->key.name)) {
      if (const Booking& booking = state_.ledger().booking(id);
          booking.releasing && !booking.overdue && booking.job->key == order_.job->key) {
        releases.push_back({booking.job->key, booking.attempt});
      }
    }
    return releases;
  }

  [[nodiscard]] std::vector<Placement> places() const {
    std::vector<Placement> places;
    places.reserve(booked_.size());
    for (const Effect& effect : booked_) {
      places.push_back(std::get<Placed>(effect.change).placement);
    }
    return places;
  }

  [[nodiscard]] Proposal propose() const {
    const EngineTime now = state_.context.now.engine;
    Proposal proposal{
        {.kind = kind_, .places = places(), .start = now}, {}, choice_->cost(selection_.victims())};
    for (std::size_t index = 0; index < selection_.size(); ++index) {
      const Victim& victim = selection_.victims()[index];
      proposal.hold.start = std::max(proposal.hold.start, victim.gone);
      for (const Booking* booking : selection_.bookings(index)) {
        proposal.hold.awaited.push_back({booking->job->key, booking->attempt});
        if (victim.ground) {
          proposal.evictions.push_back(
              {booking->job->key, booking->attempt, ReleaseCause::preempted,
               fmt::format("for {}: {}", order_.job->key.name,
                           order_.rights->describe(*victim.ground, *victim.job))});
        }
      }
    }
    proposal.by_share = std::ranges::all_of(selection_.victims(), [](const Victim& victim) {
      return victim.ground.value_or(Ground::share) == Ground::share;
    });
    if (kind_ == HoldKind::pending && proposal.hold.start == now) {
      proposal.hold.kind = HoldKind::evicting;
    }
    return proposal;
  }

  ClusterState& state_;
  const Order& order_;
  HoldKind kind_;
  const std::set<NodeId>* scope_;
  std::unique_ptr<const VictimChoice> choice_;
  Selection selection_;
  Clearing clearing_;
  std::vector<Effect> booked_;
  std::map<std::pair<PoolId, ResourceId>, Clearing::Picks> counted_;
};

}  // namespace

bool book_on_trial(ClusterState& state, const Order& order, const NodeAccount& node,
                   std::vector<Effect>& booked) {
  auto outcome = state.find_on(*order.job, node);
  auto* found = std::get_if<Found>(&outcome);
  if (found != nullptr) {
    // No real attempt has the number 0.
    const Placed placed{.attempt = {static_cast<std::int32_t>(booked.size()), 0},
                        .placement = std::move(found->placement),
                        .job = order.job};
    state.apply(booked.emplace_back(Effect{order.job->key, state.name, placed}));
  }
  return found != nullptr;
}

std::optional<Proposal> make_plan(ClusterState& state, const Order& order, HoldKind kind,
                                  const std::set<NodeId>* scope) {
  return Plan(state, order, kind, scope).make();
}

}  // namespace weir
