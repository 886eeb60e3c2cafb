#include "core/cluster/placer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "core/cluster/lineup.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// Finding the next best scope passes over all that were tried, so the rest go as they are listed.
constexpr std::size_t most_ranked_scopes = 64;

Miss barred_by(std::string bar) {
  return {.bar = std::move(bar)};
}

Miss lacks_label(const std::string& label, const ClusterLedger& ledger) {
  Miss miss{.obstacle = Obstacle::labels, .need = "needs a node with the label " + label};
  miss.tally.at(static_cast<std::size_t>(miss.obstacle)) = std::ssize(ledger.all_nodes());
  return miss;
}

}  // namespace

Placer::Placer(ClusterState& state, const Order& order)
    : state_(state),
      order_(order),
      lifting_(state, order, true),
      neighbours_(state, *order.job),
      required_(state.ledger(), order) {}

OrderResult Placer::fill(bool bid_only) {
  if (!order_.cluster.empty() && order_.cluster != state_.name) {
    return {.miss = Miss{}};
  }
  if (required_.all().empty()) {
    return {.miss = lacks_label(required_.name(), state_.ledger())};
  }
  Miss outlook{.gang_wanted = order_.together, .gang_domain = required_.name()};
  if (order_.together > 1) {
    outlook.gang_ceiling = gang_ceiling(state_.ledger(), *order_.job, required_, order_.together);
  }
  if (outlook.never_fits()) {
    outlook.bar_reliefs = neighbours_.reliefs() & only(Relief::arrival);
    return {.miss = std::move(outlook), .personal = neighbours_.has_rules()};
  }
  const std::size_t wanted = bid_only ? static_cast<std::size_t>(order_.together)
                                      : std::min(order_.attempts.size(), order_.most);
  Try taken = fill_any(binds() ? order_.attempts.size() : wanted);
  OrderResult& result = taken.result;
  if (too_few(result)) {
    result.bid.reset();
    result.personal = neighbours_.has_rules() || lifting_.narrowly_missed();
    result.miss.value().gang_ceiling = outlook.gang_ceiling;
    explain(result.miss.value(), result.placed.size());
  }
  if (order_.tentative && result.bid) {
    for (const Effect& effect : result.placed) {
      result.places.push_back(std::get<Placed>(effect.change).placement);
    }
  }
  keep_only(too_few(result) || bid_only ? 0 : wanted, result.placed);
  if (!result.placed.empty() && order_.job->min_tasks > 1) {
    tell_peers(result.placed);
  }
  if (bid_only && result.bid) {
    measure_room(*result.bid, taken.welcome);
  }
  return std::move(result);
}

void Placer::keep_only(std::size_t count, std::vector<Effect>& placed) {
  const auto rest = placed.begin() + static_cast<std::ptrdiff_t>(std::min(count, placed.size()));
  state_.take_back({std::make_move_iterator(rest), std::make_move_iterator(placed.end())});
  placed.erase(rest, placed.end());
}

void Placer::explain(Miss& miss, std::size_t fitted) const {
  miss.gang_wanted = order_.together;
  miss.gang_fitted = static_cast<std::int32_t>(fitted);
  miss.gang_domain = required_.name();
  if (order_.together == 1 && !required_.name().empty()) {
    miss.aside += fmt::format("; all its tasks must be in one {}", required_.name());
  }
  if (miss.for_want_of_room()) {
    miss.aside += lifting_.describe_rest();
  }
}

Survey Placer::survey() {
  Try taken = fill_any(order_.attempts.size());
  const bool fits = !too_few(taken.result);
  std::optional<Bid> bid;
  if (fits) {
    state_.take_back(std::exchange(taken.result.placed, {}));
    bid = taken.result.bid;
    measure_room(bid.value(), taken.welcome);
  }
  const Neighbours neighbours(state_, *order_.job);
  const std::string& home = order_.home_of(fits ? taken.first_placed : taken.first_missed);
  const auto open = [&](const NodeAccount& node) {
    return !required_.all().empty() && !neighbours.bar(node) &&
           (home.empty() || home == node.spec->name);
  };
  const auto regret = [&](const NodeAccount& node) { return neighbours.regret(node); };
  Survey survey =
      state_.survey(*order_.job, order_.job->demand,
                    {.avoid = order_.avoid, .open = open, .regret = regret, .within = taken.scope});
  survey.gang_fitted = static_cast<std::int32_t>(taken.result.placed.size());
  survey.bid = bid;
  state_.take_back(taken.result.placed);
  return survey;
}

bool Placer::too_few(const OrderResult& result) const {
  return std::cmp_less(result.placed.size(), order_.together);
}

bool Placer::binds() const {
  return order_.cluster.empty() && keeps_to_one_cluster(*order_.job);
}

void Placer::measure_room(Bid& bid, std::size_t welcome) {
  if (!binds() || std::cmp_equal(order_.attempts.size(), order_.together)) {
    return;
  }
  bid.welcome = bid.room = welcome;
  if (welcome < order_.attempts.size()) {
    const Try all = fill_best(required_, order_.attempts.size());
    state_.take_back(all.result.placed);
    bid.welcome = all.welcome;
    bid.room = all.result.placed.size();
  }
}

Placer::Try Placer::fill_any(std::size_t wanted) {
  if (const auto topology = topology_of(*order_.job, state_.context.policy->placement);
      topology && !topology->required &&
      state_.ledger().directory().domains(topology->label).size() > 1) {
    Try preferred = fill_preferred(topology->label, wanted);
    if (!too_few(preferred.result)) {
      return preferred;
    }
    state_.take_back(preferred.result.placed);
  }
  return fill_best(required_, wanted);
}

/// A preference does not outweigh a taint or a refusal, so no place is worse in that than the best.
Placer::Try Placer::fill_preferred(const std::string& label, std::size_t wanted) {
  const Try anywhere = probe(nullptr, any_standing);
  if (!anywhere.result.bid) {
    return {};
  }
  preferred_.emplace(state_.ledger(), order_).keep_together(label);
  return fill_best(*preferred_, wanted, anywhere.result.bid->standing);
}

/// Tries the scopes in the order of their best places, and takes the first in which all that is
/// wanted is welcome, or else the best.
Placer::Try Placer::fill_best(const Scopes& scopes, std::size_t wanted,
                              std::int32_t least_standing) {
  if (scopes.all().size() == 1) {
    return fill_within(scopes.all().front(), wanted, least_standing);
  }
  const auto rank = [&](const Try& one) {
    const std::size_t placed = one.result.placed.size();
    return too_few(one.result) ? std::tuple{any_standing, placed, placed}
                               : std::tuple{one.result.bid.value().standing, one.welcome, placed};
  };
  std::set<Scope> tried;
  std::optional<Try> best;
  Reliefs reliefs;
  auto listed = scopes.all().begin();
  while (tried.size() < scopes.all().size()) {
    Scope scope = nullptr;
    if (tried.size() < most_ranked_scopes) {
      scope = best_untried(scopes, tried, least_standing);
    } else {
      listed =
          std::find_if(listed, scopes.all().end(), [&](Scope one) { return !tried.contains(one); });
      scope = *listed;
    }
    if (scope == nullptr) {
      break;
    }
    Try next = fill_within(scope, wanted, least_standing);
    if (next.welcome == wanted) {
      return next;
    }
    reliefs |= next.result.miss ? next.result.miss->reliefs() : Reliefs{};
    state_.take_back(next.result.placed);
    if (!best || rank(next) > rank(*best)) {
      best = std::move(next);
    }
    tried.insert(scope);
  }
  if (!best) {
    std::set<NodeId> all;
    for (const Scope scope : scopes.all()) {
      all.insert(scope->begin(), scope->end());
    }
    Try missed = probe(&all, least_standing);
    missed.scope = nullptr;
    return missed;
  }
  Try taken = fill_within(best->scope, wanted, least_standing);
  if (taken.result.miss) {
    taken.result.miss->bar_reliefs |= reliefs;
  }
  return taken;
}

Scope Placer::best_untried(const Scopes& scopes, const std::set<Scope>& tried,
                           std::int32_t least_standing) {
  admits_ = [&](const NodeAccount& node) {
    const Scope scope = scopes.with(node);
    return scope != nullptr && !tried.contains(scope);
  };
  const Try first = probe(nullptr, least_standing);
  admits_ = nullptr;
  if (!first.result.bid) {
    return nullptr;
  }
  const Placement& place = std::get<Placed>(first.result.placed.front().change).placement;
  return scopes.with(*state_.ledger().find_node(place.node));
}

Placer::Try Placer::probe(Scope scope, std::int32_t least_standing) {
  Try probed = fill_within(scope, 1, least_standing);
  state_.take_back(probed.result.placed);
  return probed;
}

/// Water-filling: each task takes the best place there is, and the next one sees that booking.
Placer::Try Placer::fill_within(Scope scope, std::size_t wanted, std::int32_t least_standing) {
  const EngineTime deadline =
      state_.context.now.engine + state_.context.policy->placement.ack_timeout;
  Neighbours neighbours = neighbours_;
  Lineup lineup(state_.ledger(), order_);
  Try taken{.scope = scope};
  OrderResult& result = taken.result;
  for (auto index = lineup.next(neighbours); index && result.placed.size() < wanted;
       index = lineup.next(neighbours)) {
    auto outcome = find(*index, neighbours, scope);
    auto* found = std::get_if<Found>(&outcome);
    lineup.note(found != nullptr);
    if (found == nullptr) {
      taken.note(*index, std::get<Miss>(std::move(outcome)), order_.home_of(*index).empty());
      continue;
    }
    if (found->merit.standing < least_standing) {
      break;
    }
    taken.note(*index, found->merit, too_few(result));
    neighbours.add(*state_.ledger().find_node(found->placement.node));
    state_.apply(result.placed.emplace_back(
        Effect{order_.job->key, state_.name,
               Placed{order_.attempts[*index], std::move(found->placement), deadline,
                      std::move(found->message), order_.job, nullptr, order_.deferred}}));
  }
  if (result.placed.size() < wanted && !result.miss) {
    result.miss.emplace();
  }
  return taken;
}

void Placer::Try::note(std::size_t attempt, Merit merit, bool needed) {
  welcome += merit.standing == 0 ? 1 : 0;
  if (!result.bid) {
    result.bid = {.standing = merit.standing, .utility = merit.utility};
    first_placed = attempt;
  } else if (needed) {
    result.bid->standing = std::min(result.bid->standing, merit.standing);
  }
}

void Placer::Try::note(std::size_t attempt, Miss miss, bool roams) {
  if (result.miss) {
    result.miss->bar_reliefs |= miss.reliefs();
  } else if (!miss.says_nothing() || roams) {
    result.miss = std::move(miss);
    first_missed = attempt;
  }
}

std::variant<Found, Miss> Placer::find(std::size_t attempt, const Neighbours& neighbours,
                                       Scope scope) {
  if (!order_.home_of(attempt).empty()) {
    return find_at_home(attempt, neighbours, scope);
  }
  std::optional<std::size_t> rule;
  std::int64_t barred = 0;
  Preference preference{.avoid = order_.avoid, .within = scope};
  if (neighbours.has_wishes()) {
    preference.regret = [&](const NodeAccount& node) { return neighbours.regret(node); };
  }
  if (neighbours.has_rules() || admits_) {
    preference.open = [&](const NodeAccount& node) {
      if (admits_ && !admits_(node)) {
        return false;
      }
      const auto bar = neighbours.bar(node);
      rule = rule ? rule : bar;
      barred += bar ? 1 : 0;
      return !bar;
    };
  }
  auto outcome = state_.find(*order_.job, order_.job->demand, preference);
  if (auto* miss = std::get_if<Miss>(&outcome)) {
    if (rule) {
      miss->bar = fmt::format("{}, which rules out the {} with room", neighbours.describe(*rule),
                              barred == 1 ? "only node" : count_of(barred, "node"));
      miss->bar_reliefs = neighbours.reliefs();
    } else if (preference.passed_over) {
      miss->bar = "finds room only outside its domain";
    }
  }
  return outcome;
}

/// A miss that says nothing is for a home in some other cluster, or in none.
std::variant<Found, Miss> Placer::find_at_home(std::size_t attempt, const Neighbours& neighbours,
                                               Scope scope) {
  const ClusterLedger& ledger = state_.ledger();
  const NodeAccount* node = ledger.find_node(order_.home_of(attempt));
  if (node == nullptr) {
    return Miss{};
  }
  const std::int32_t task = order_.attempts[attempt].task;
  const std::string& name = node->spec->name;
  if (std::ranges::any_of(node->bookings, [&](BookingId id) {
        return ledger.booking(id).attempt.task == task &&
               ledger.booking(id).job->key == order_.job->key;
      })) {
    return barred_by(
        fmt::format("waits for node {} to release the last attempt of task {}", name, task));
  }
  if ((scope != nullptr && !scope->contains(node->id)) || (admits_ && !admits_(*node))) {
    return barred_by(fmt::format("has task {} at home on node {}, outside its domain", task, name));
  }
  if (const auto rule = neighbours.bar(*node)) {
    Miss miss =
        barred_by(fmt::format("{}, which rules out node {}", neighbours.describe(*rule), name));
    miss.bar_reliefs = neighbours.reliefs();
    return miss;
  }
  auto outcome = state_.find_on(*order_.job, *node);
  if (auto* miss = std::get_if<Miss>(&outcome)) {
    miss->aside = fmt::format("; task {} belongs on node {}", task, name);
  }
  return outcome;
}

void Placer::tell_peers(std::vector<Effect>& placed) const {
  auto peers = std::make_shared<std::vector<Peer>>();
  for (const Booking* member : members_of(state_.ledger(), order_.job->key)) {
    peers->push_back({member->attempt.task, member->placement.node});
  }
  std::ranges::sort(*peers, {}, &Peer::task);
  if (peers->size() > limits::peers) {
    peers->resize(1);
  }
  for (Effect& effect : placed) {
    std::get<Placed>(effect.change).peers = peers;
  }
}

}  // namespace weir
