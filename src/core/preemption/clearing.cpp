#include "core/preemption/clearing.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace weir {
namespace {

/// The search for a cheaper node ends once so many could be cleared.
constexpr int enough_options = 64;

}  // namespace

Clearing::Clearing(ClusterState& state, const JobSpec& job, Selection& selection,
                   const VictimChoice& choice, const std::set<NodeId>* scope)
    : state_(state),
      request_(state.request_for(job, job.demand)),
      selection_(selection),
      choice_(choice),
      scope_(scope) {}

/// Among equals the newest goes first, so a job shrinks from its last task.
Clearing::Picks Clearing::by_cost(const std::set<BookingId>& bookings) {
  std::vector<std::pair<Cost, const Booking*>> costs;
  for (const BookingId id : std::views::reverse(bookings)) {
    const Booking& booking = state_.ledger().booking(id);
    if (const auto victim = selection_.victim_for(booking)) {
      costs.emplace_back(choice_.cost({&*victim, 1}), &booking);
    }
  }
  std::ranges::stable_sort(costs, {}, [](const auto& entry) { return entry.first; });
  Picks picks;
  for (const auto& [cost, booking] : costs) {
    picks.push_back(booking);
  }
  return picks;
}

std::set<BookingId> Clearing::in_the_way(const NodeAccount& node) const {
  std::set<BookingId> bookings = node.bookings;
  std::set<std::string> links;
  for (const CardSpec& card : node.spec->cards) {
    links.insert(card.path.begin(), card.path.end());
  }
  for (const std::string& name : links) {
    const LinkAccount* link = state_.ledger().find_link({.name = name});
    if (link != nullptr && !index_of(node.spec->links, name)) {
      bookings.insert(link->bookings.begin(), link->bookings.end());
    }
  }
  return bookings;
}

/// A node with nothing to pick may still be cured by victims on a link that it shares.
void Clearing::list_prospects(const Neighbours& neighbours) {
  const ClusterLedger& ledger = state_.ledger();
  const auto obstacle_of = state_.obstacles(request_);
  const auto is_curable = [&](NodeId node) {
    return obstacle_of(node).value_or(Obstacle::congested) >= Obstacle::card_share;
  };
  std::map<NodeId, Cost> bounds;
  bool on_shared_links = false;
  const bool by_links = static_cast<bool>(request_.demand.resources.bandwidth);
  const auto look_at = [&](BookingId id) {
    const Booking& booking = ledger.booking(id);
    const bool shares = by_links && !on_shared_links &&
                        std::ranges::count(booking.links, LinkKey::shared, &LinkKey::node) > 0;
    if (const auto victim =
            shares || is_curable(booking.node) ? selection_.victim_for(booking) : std::nullopt) {
      const Cost cost = choice_.cost({&*victim, 1});
      Cost& bound = bounds.try_emplace(booking.node, cost).first->second;
      bound = std::min(bound, cost);
      on_shared_links |= shares;
    }
  };
  if (scope_ != nullptr) {
    for (const NodeId node : *scope_) {
      std::ranges::for_each(ledger.node(node).bookings, look_at);
      if (by_links && obstacle_of(node).value_or(Obstacle::congested) == Obstacle::congested) {
        bounds[node] = choice_.cost({});
      }
    }
  } else {
    for (const auto& [pool, bookings] : ledger.directory().by_pool()) {
      if (selection_.may_find_in(pool)) {
        std::ranges::for_each(bookings, look_at);
      }
    }
  }
  for (const NodeId node :
       on_shared_links&& scope_ == nullptr ? ledger.all_nodes() : std::vector<NodeId>{}) {
    if (obstacle_of(node).value_or(Obstacle::congested) == Obstacle::congested) {
      bounds[node] = choice_.cost({});
    }
  }
  std::vector<Prospect>& prospects = prospects_.emplace();
  for (const auto& [node, bound] : bounds) {
    if (is_curable(node) && !neighbours.bar(ledger.node(node))) {
      prospects.push_back({bound, node});
    }
  }
  std::ranges::stable_sort(prospects, {}, &Prospect::bound);
}

Clearing::Prospect* Clearing::best_prospect(const Neighbours& neighbours) {
  Prospect* best = nullptr;
  int options = 0;
  for (Prospect& prospect : prospects_.value()) {
    if (best != nullptr &&
        (prospect.bound >= best->option.value().cost || options >= enough_options)) {
      break;
    }
    const NodeAccount& node = state_.ledger().node(prospect.node);
    if ((prospect.studied && !prospect.option) || neighbours.bar(node)) {
      continue;
    }
    if (!std::exchange(prospect.studied, true)) {
      prospect.option = study(node);
    }
    if (prospect.option) {
      ++options;
      best =
          best == nullptr || prospect.option->cost < best->option.value().cost ? &prospect : best;
    }
  }
  return best;
}

/// What was studied for an earlier task may no longer hold, or cost more: then it is studied anew.
const NodeAccount* Clearing::clear_best(const Neighbours& neighbours) {
  if (!prospects_) {
    list_prospects(neighbours);
  }
  while (Prospect* best = best_prospect(neighbours)) {
    const NodeAccount& node = state_.ledger().node(best->node);
    const std::size_t before = selection_.size();
    best->studied = false;
    if (apply(node, best->option.value().picks) &&
        choice_.cost(selection_.victims().subspan(before)) <= best->option.value().cost) {
      return &node;
    }
    selection_.shrink_to(before);
  }
  return nullptr;
}

bool Clearing::clear(const NodeAccount& node) {
  const std::optional<Option> option = study(node);
  return option && apply(node, option->picks);
}

bool Clearing::apply(const NodeAccount& node, const Picks& picks) {
  const std::size_t before = selection_.size();
  const bool fits = std::ranges::all_of(picks,
                                        [&](const Booking* booking) {
                                          return state_.overlay.absent.contains(booking->id) ||
                                                 selection_.pick(*booking);
                                        }) &&
                    !state_.obstacle_on(request_, node);
  if (!fits) {
    selection_.shrink_to(before);
  }
  return fits;
}

std::optional<Obstacle> Clearing::obstacle_without(const NodeAccount& node, const Picks& bookings,
                                                   SharedLinks shared) {
  const auto suppose = [&](bool absent) {
    for (const Booking* booking : bookings) {
      state_.suppose_absent(*booking, absent);
    }
  };
  suppose(true);
  const std::optional<Obstacle> obstacle = state_.obstacle_on(request_, node, shared);
  suppose(false);
  return obstacle;
}

/// Tries the cheapest in turn; then each alone, and the tenants of each card, which may do better.
std::optional<Clearing::Option> Clearing::study(const NodeAccount& node) {
  // Most nodes fail this bound, which needs no look at the many tenants of a shared link.
  Picks candidates = by_cost(node.bookings);
  if (obstacle_without(node, candidates, SharedLinks::vacated)) {
    return std::nullopt;
  }
  const std::optional<Obstacle> obstacle = state_.obstacle_on(request_, node);
  if (!obstacle) {
    return Option{{}, choice_.cost({})};
  }
  if (*obstacle < Obstacle::card_share) {
    return std::nullopt;
  }
  if (request_.demand.uses_channel() && obstacle_without(node, candidates)) {
    return study_links(node);
  }
  std::optional<Option> best = fewest_of(node, candidates);
  const auto consider = [&](const Picks& picks) {
    std::optional<Option> option = fewest_of(node, picks);
    if (option && (!best || option->cost < best->cost)) {
      best = std::move(option);
    }
  };
  if (best && !candidates.empty() && best->picks == Picks{candidates.front()}) {
    return best;
  }
  std::map<std::string, Picks> tenants;
  for (const Booking* booking : candidates) {
    consider({booking});
    for (const CardGrant& card : booking->placement.cards) {
      tenants[card.name].push_back(booking);
    }
  }
  for (const auto& [card, picks] : tenants) {
    if (picks.size() > 1) {
      consider(picks);
    }
  }
  return best;
}

/// A shared link can be cured from other nodes.
std::optional<Clearing::Option> Clearing::study_links(const NodeAccount& node) {
  const Picks candidates = by_cost(in_the_way(node));
  return obstacle_without(node, candidates) ? std::nullopt : fewest_of(node, candidates);
}

/// Picks in order until the task fits, and then spares each that it fits without, the dearest
/// first.
std::optional<Clearing::Option> Clearing::fewest_of(const NodeAccount& node,
                                                    const Picks& candidates) {
  const std::size_t before = selection_.size();
  const bool fits = std::ranges::any_of(candidates, [&](const Booking* booking) {
    return selection_.pick(*booking) && !state_.obstacle_on(request_, node);
  });
  Option option{selection_.picks_from(before), choice_.cost(selection_.victims().subspan(before))};
  selection_.shrink_to(before);
  if (!fits) {
    return std::nullopt;
  }
  for (std::size_t spared = option.picks.size() - 1; spared-- > 0;) {
    Picks rest = option.picks;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(spared));
    if (apply(node, rest)) {
      option = {std::move(rest), choice_.cost(selection_.victims().subspan(before))};
      selection_.shrink_to(before);
    }
  }
  return option;
}

}  // namespace weir
