#include "core/preemption/clearing.hpp"

#include <algorithm>
#include <utility>

namespace weir {
namespace {

/// The search for a cheaper node ends once so many could be cleared.
constexpr int enough_options = 64;

}  // namespace

Clearing::Clearing(ClusterState& state, const Demand& demand, Selection& selection,
                   const VictimChoice& choice, std::span<const NodeId> nodes)
    : state_(state), request_(demand), selection_(selection), choice_(choice), nodes_(nodes) {}

/// Among equals the newest goes first, so a job shrinks from its last task.
Clearing::Picks Clearing::by_cost(const std::set<BookingId>& bookings) {
  std::vector<std::pair<Cost, const Booking*>> costs;
  for (auto id = bookings.rbegin(); id != bookings.rend(); ++id) {
    const Booking& booking = state_.ledger().booking(*id);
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
void Clearing::list_prospects() {
  std::vector<Prospect>& prospects = prospects_.emplace();
  const bool by_links = static_cast<bool>(request_.demand.resources.bandwidth);
  for (const NodeId id : nodes_) {
    const NodeAccount& node = state_.ledger().node(id);
    std::optional<Cost> bound;
    for (const BookingId booking : node.bookings) {
      if (const auto victim = selection_.victim_for(state_.ledger().booking(booking))) {
        const Cost cost = choice_.cost({&*victim, 1});
        bound = std::min(cost, bound.value_or(cost));
      }
    }
    if (bound || by_links) {
      prospects.push_back({bound.value_or(choice_.cost({})), id});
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
    list_prospects();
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

/// Tries the cheapest in turn; then each alone, and the tenants of each card, which may do better.
std::optional<Clearing::Option> Clearing::study(const NodeAccount& node) {
  const std::optional<Obstacle> obstacle = state_.obstacle_on(request_, node);
  if (!obstacle) {
    return Option{{}, choice_.cost({})};
  }
  if (*obstacle < Obstacle::card_share) {
    return std::nullopt;
  }
  Picks candidates = by_cost(node.bookings);
  std::optional<Option> best = fewest_of(node, candidates);
  if (!best && request_.demand.resources.bandwidth) {
    best = fewest_of(node, by_cost(in_the_way(node)));
  }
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
