#include "core/migration/defragmenter.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/cluster/domain.hpp"
#include "core/cluster/lineup.hpp"
#include "core/cluster/neighbours.hpp"
#include "core/migration/mover.hpp"
#include "core/preemption/plan.hpp"

namespace weir {
namespace {

// For each task: how many nodes are looked at, those with the most free cards first, and from how
// many that could be cleared it takes the one with the fewest moves.
constexpr std::size_t most_prospects = 256;
constexpr int options_compared = 8;
/// Each try leaves alone one more task that has found no place to go.
constexpr int most_tries = 16;

using Bookings = std::vector<const Booking*>;

std::pair<Milli, Milli> size_of(const Booking* booking) {
  const Resources& taken = booking->resources();
  return {std::reduce(taken.accelerators.begin(), taken.accelerators.end()), taken.host.cpu};
}

Milli free_cards(const NodeAccount& node) {
  Milli free;
  for (std::size_t card = 0; card < node.cards.size(); ++card) {
    free += node.spec->cards[card].kind == CardKind::nic ? Milli{}
                                                         : whole_card - node.cards[card].share;
  }
  return free;
}

/// The order's tasks and the targets of the moves are booked on trial, and taken back by `make`.
class Rearrangement {
 public:
  Rearrangement(ClusterState& state, const Order& order, Scope scope)
      : state_(state),
        order_(order),
        scope_(scope),
        request_(state.request_for(*order.job, order.job->demand)) {}
  Rearrangement(const Rearrangement&) = delete;
  Rearrangement& operator=(const Rearrangement&) = delete;

  /// The order's places come first, so that no task moves into one of them.
  std::optional<Proposal> make() {
    for (int tries = 0; tries < most_tries && choose_places() && !sources_.empty(); ++tries) {
      const Booking* homeless = choose_targets();
      if (homeless == nullptr) {
        Proposal proposal = propose();
        undo();
        return proposal;
      }
      fixed_.push_back(homeless);
      undo();
    }
    undo();
    return std::nullopt;
  }

  [[nodiscard]] bool later() const { return later_; }

 private:
  void undo() {
    state_.take_back(std::exchange(booked_, {}));
    moves_.clear();
    sources_.clear();
    mover_.forget_supposed();
  }

  [[nodiscard]] Proposal propose() const {
    Proposal proposal{.hold = {.kind = HoldKind::moving, .start = state_.context.now.engine},
                      .cost = {static_cast<double>(moves_.size())},
                      .moves = moves_};
    for (const Effect& effect : std::span{booked_}.first(booked_.size() - moves_.size())) {
      proposal.hold.places.push_back(std::get<Placed>(effect.change).placement);
    }
    for (const Booking* source : sources_) {
      proposal.hold.awaited.push_back({source->job->key, source->attempt});
    }
    return proposal;
  }

  bool choose_places() {
    Neighbours neighbours(state_, *order_.job);
    Lineup lineup(state_.ledger(), order_);
    for (auto index = lineup.next(neighbours); index && std::ssize(booked_) < order_.together;
         index = lineup.next(neighbours)) {
      const NodeAccount* node = add_task(order_.home_of(*index), neighbours);
      lineup.note(node != nullptr);
      if (node != nullptr) {
        neighbours.add(*node);
      }
    }
    return std::ssize(booked_) == order_.together;
  }

  /// The largest first. Returns the first that has no place, or is beyond a budget.
  const Booking* choose_targets() {
    std::ranges::stable_sort(sources_, std::greater{}, size_of);
    const std::string why = "to make room for " + to_text(order_.job->key);
    for (const Booking* booking : sources_) {
      std::optional<Effect> move = mover_.hindrance(*booking, false)
                                       ? std::nullopt
                                       : mover_.suppose_move(*booking, why, booked_);
      if (!move) {
        return booking;
      }
      moves_.push_back(*std::move(move));
    }
    return nullptr;
  }

  /// Runs `look` as if the moves so far were over, and these tasks gone too.
  template <typename Look>
  auto after_moves(const Bookings& more, Look look) {
    const auto suppose = [&](bool absent) {
      for (const Bookings* bookings : {&std::as_const(sources_), &more}) {
        for (const Booking* booking : *bookings) {
          state_.suppose_absent(*booking, absent);
        }
      }
    };
    suppose(true);
    auto result = look();
    suppose(false);
    return result;
  }

  bool fits_without(const NodeAccount& node, const Bookings& bookings) {
    return !after_moves(bookings, [&] { return state_.obstacle_on(request_, node); });
  }

  const NodeAccount* add_task(const std::string& home, const Neighbours& neighbours) {
    const NodeAccount* best = nullptr;
    Bookings movers;
    int options = 0;
    for (const NodeAccount* node : prospects(home, neighbours)) {
      std::optional<Bookings> fewest = fewest_moves(*node, movable_on(*node));
      if (fewest && (best == nullptr || fewest->size() < movers.size())) {
        best = node;
        movers = *std::move(fewest);
      }
      if (best != nullptr && (movers.size() <= 1 || ++options == options_compared)) {
        break;
      }
    }
    if (best != nullptr) {
      sources_.insert(sources_.end(), movers.begin(), movers.end());
      after_moves({}, [&] { return book_on_trial(state_, order_, *best, booked_); });
    }
    return best;
  }

  /// A node with room as it is, or else those on which the end of tasks could make some.
  std::vector<const NodeAccount*> prospects(const std::string& home, const Neighbours& neighbours) {
    const ClusterLedger& ledger = state_.ledger();
    const auto open = [&](const NodeAccount& node) {
      return (scope_ == nullptr || scope_->contains(node.id)) && !neighbours.bar(node) &&
             (home.empty() || home == node.spec->name);
    };
    const auto outcome = after_moves({}, [&] {
      return state_.find(*order_.job, request_.demand,
                         {.avoid = order_.avoid, .open = open, .within = scope_});
    });
    if (const auto* found = std::get_if<Found>(&outcome)) {
      return {ledger.find_node(found->placement.node)};
    }
    const auto obstacle_of = state_.obstacles(request_);
    std::vector<std::pair<std::int64_t, NodeId>> ranked;
    for (const NodeId id :
         scope_ != nullptr ? std::vector(scope_->begin(), scope_->end()) : ledger.all_nodes()) {
      if (obstacle_of(id).value_or(Obstacle::congested) >= Obstacle::card_share) {
        ranked.emplace_back(-free_cards(ledger.node(id)).count, id);
      }
    }
    std::ranges::sort(ranked);
    std::vector<const NodeAccount*> nodes;
    for (auto next = ranked.begin(); next != ranked.end() && nodes.size() < most_prospects;
         ++next) {
      const NodeAccount& node = ledger.node(next->second);
      const auto is_migratable = [&](BookingId id) { return ledger.booking(id).migratable; };
      if (std::ranges::any_of(node.bookings, is_migratable) && open(node) &&
          std::ranges::count(order_.avoid, node.spec->name) == 0) {
        nodes.push_back(&node);
      }
    }
    return nodes;
  }

  /// Leaves out what is another plan's, and the company that the order needs.
  [[nodiscard]] bool is_candidate(const Booking& booking) const {
    const auto is_company = [&](const Affinity& rule) { return selects(rule, *booking.job); };
    const auto* holders = state_.ledger().holds().awaiting(booking.id);
    return booking.migratable && booking.attempt.attempt > 0 && !booking.releasing &&
           booking.role == Role::settled &&
           std::ranges::count(sources_, &booking) + std::ranges::count(fixed_, &booking) == 0 &&
           (holders == nullptr || *holders == std::vector{order_.job->key}) &&
           std::ranges::none_of(order_.job->layout.affinity, is_company);
  }

  bool has_other_room(const JobSpec& job) {
    const auto [entry, added] = has_room_.try_emplace(state_.request_for(job, job.demand).demand);
    if (added) {
      entry->second = std::holds_alternative<Found>(state_.find(job, job.demand, {}));
    }
    return entry->second;
  }

  /// The smallest first.
  Bookings movable_on(const NodeAccount& node) {
    Bookings candidates;
    for (const BookingId id : node.bookings) {
      const Booking& booking = state_.ledger().booking(id);
      if (is_candidate(booking) && has_other_room(*booking.job)) {
        candidates.push_back(&booking);
      }
    }
    std::ranges::stable_sort(candidates, {}, size_of);
    Bookings movable;
    std::ranges::copy_if(candidates, std::back_inserter(movable), [&](const Booking* booking) {
      return booking->confirmed && !mover_.hindrance(*booking, false);
    });
    later_ = later_ || (movable.size() < candidates.size() && fits_without(node, candidates));
    return movable;
  }

  /// One that is enough alone, or else all but those that can be spared, the smallest first.
  std::optional<Bookings> fewest_moves(const NodeAccount& node, const Bookings& movable) {
    const auto allowed =
        static_cast<std::size_t>(state_.context.policy->migration.defrag_moves) - sources_.size();
    if (!fits_without(node, movable)) {
      return std::nullopt;
    }
    Bookings needed = movable;
    for (const Booking* booking : movable) {
      Bookings rest = needed;
      std::erase(rest, booking);
      if (fits_without(node, rest)) {
        needed = std::move(rest);
      }
    }
    const auto alone = std::ranges::find_if(
        movable, [&](const Booking* booking) { return fits_without(node, {booking}); });
    if (!needed.empty() && alone != movable.end()) {
      needed = {*alone};
    }
    return needed.size() <= allowed ? std::optional{std::move(needed)} : std::nullopt;
  }

  ClusterState& state_;
  const Order& order_;
  Scope scope_;
  Request request_;
  std::vector<Effect> booked_;

  std::vector<Effect> moves_;
  Bookings sources_;  // Of the moves.
  Bookings fixed_;
  Mover mover_{state_, moves_};
  std::map<Demand, bool> has_room_;
  bool later_ = false;
};

}  // namespace

Planned plan_moves(ClusterState& state, const Order& order) {
  const Scopes scopes(state.ledger(), order);
  Planned best;
  for (const Scope scope : scopes.all()) {
    Rearrangement rearrangement(state, order, scope);
    std::optional<Proposal> proposal = rearrangement.make();
    if (proposal && (!best.proposal || proposal->cost < best.proposal->cost)) {
      best.proposal = std::move(proposal);
    }
    best.moves_later |= rearrangement.later();
  }
  return best;
}

}  // namespace weir
