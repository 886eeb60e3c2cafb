#include "core/cluster/placer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/cluster/domain.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

Miss barred_by(std::string bar) {
  return {.bar = std::move(bar)};
}

}  // namespace

Placer::Placer(ClusterState& state, const Order& order)
    : state_(state),
      order_(order),
      lifting_(state, order, true),
      neighbours_(state.ledger(), *order.job) {}

OrderResult Placer::fill(bool bid_only) {
  if (!order_.cluster.empty() && order_.cluster != state_.name) {
    return {.miss = Miss{}};
  }
  const auto needed = static_cast<std::size_t>(order_.together);
  OrderResult result = fill_any(bid_only ? needed : std::min(order_.attempts.size(), order_.most));
  if (too_few(result)) {
    Miss& miss = result.miss.value();
    result.merit.reset();
    result.personal = neighbours_.has_rules() || lifting_.narrowly_missed();
    miss.gang_wanted = order_.together;
    miss.gang_fitted = static_cast<std::int32_t>(result.placed.size());
    if (order_.together > 1) {
      miss.gang_ceiling = gang_ceiling(state_.ledger(), *order_.job, order_.together);
    }
    if (miss.for_want_of_room()) {
      miss.aside += lifting_.describe_rest();
    }
  }
  if (too_few(result) || bid_only) {
    state_.take_back(std::exchange(result.placed, {}));
  } else if (order_.job->min_tasks > 1) {
    tell_peers(result.placed);
  }
  return result;
}

Survey Placer::survey() {
  const OrderResult result = fill_any(order_.attempts.size());
  const std::size_t fitted = too_few(result) ? result.placed.size() : 0;
  if (!too_few(result)) {
    state_.take_back(result.placed);
  }
  const Neighbours neighbours(state_.ledger(), *order_.job);
  const std::string& home = order_.home_of(fitted);
  const auto open = [&](const NodeAccount& node) {
    return !neighbours.bar(node) && (home.empty() || home == node.spec->name);
  };
  Survey survey =
      state_.survey(order_.job->demand, {.avoid = order_.avoid, .open = open, .within = chosen_});
  survey.gang_fitted = static_cast<std::int32_t>(fitted);
  return survey;
}

bool Placer::too_few(const OrderResult& result) const {
  return std::cmp_less(result.placed.size(), order_.together);
}

OrderResult Placer::fill_any(std::size_t wanted) {
  const auto topology = topology_of(*order_.job, state_.context.policy->placement);
  if (!topology ||
      (!topology->required && state_.ledger().directory().domains(topology->label).size() < 2)) {
    return fill_within(nullptr, wanted);
  }
  OrderResult result = fill_one_domain(*topology, wanted);
  if (!too_few(result)) {
    return result;
  }
  if (!topology->required) {
    state_.take_back(result.placed);
    return fill_within(nullptr, wanted);
  }
  Miss& miss = result.miss.value();
  miss.gang_domain = topology->label;
  if (order_.together == 1) {
    miss.aside += fmt::format("; all its tasks must be in one {}", topology->label);
  }
  return result;
}

/// Tries the domains in the order of their best places, and takes the first that has room for all
/// that is wanted, or else the one with room for the most.
OrderResult Placer::fill_one_domain(const Topology& topology, std::size_t wanted) {
  const ClusterLedger& ledger = state_.ledger();
  if (const Scope in_use = domain_in_use(ledger, order_.job->key, topology.label)) {
    return fill_within(in_use, wanted);
  }
  const Directory::Domains& domains = ledger.directory().domains(topology.label);
  std::set<NodeId> untried;
  for (const auto& [domain, nodes] : domains) {
    untried.insert(nodes.begin(), nodes.end());
  }
  std::pair<std::size_t, Scope> best{0, nullptr};
  Reliefs reliefs;
  auto next = find(0, neighbours_, &untried);
  for (; std::holds_alternative<Found>(next); next = find(0, neighbours_, &untried)) {
    const NodeSpec& node = *ledger.find_node(std::get<Found>(next).placement.node)->spec;
    const Scope scope = &domains.at(*domain_of(node, topology.label));
    OrderResult result = fill_within(scope, wanted);
    if (result.placed.size() == wanted) {
      return result;
    }
    if (result.placed.size() > best.first) {
      best = {result.placed.size(), scope};
    }
    reliefs |= result.miss.value().reliefs();
    state_.take_back(result.placed);
    std::ranges::for_each(*scope, [&](NodeId id) { untried.erase(id); });
  }
  if (best.second == nullptr) {
    chosen_ = nullptr;
    return {.miss = std::get<Miss>(std::move(next))};
  }
  OrderResult result = fill_within(best.second, wanted);
  result.miss.value().bar_reliefs |= reliefs;
  return result;
}

/// Water-filling: each task takes the best place there is, and the next one sees that booking.
OrderResult Placer::fill_within(Scope scope, std::size_t wanted) {
  const EngineTime deadline =
      state_.context.now.engine + state_.context.policy->placement.ack_timeout;
  chosen_ = scope;
  Neighbours neighbours = neighbours_;
  OrderResult result;
  bool full = false;  // For the tasks that have no home.
  for (std::size_t index = 0; index < order_.attempts.size() && result.placed.size() < wanted;
       ++index) {
    const bool roams = order_.home_of(index).empty();
    if (roams && full) {
      continue;
    }
    auto outcome = find(index, neighbours, scope);
    if (auto* miss = std::get_if<Miss>(&outcome)) {
      full |= roams;
      if (result.miss) {
        result.miss->bar_reliefs |= miss->reliefs();
      } else if (!miss->need.empty() || !miss->bar.empty() || roams) {
        result.miss = std::move(*miss);
      }
      continue;
    }
    auto& found = std::get<Found>(outcome);
    result.merit = result.merit.value_or(found.merit);
    neighbours.add(*state_.ledger().find_node(found.placement.node));
    state_.apply(
        result.placed.emplace_back(Effect{order_.job->key, state_.name,
                                          Placed{order_.attempts[index], std::move(found.placement),
                                                 deadline, std::move(found.message), order_.job}}));
  }
  if (result.placed.size() < wanted && !result.miss) {
    result.miss.emplace();
  }
  return result;
}

std::variant<Found, Miss> Placer::find(std::size_t attempt, const Neighbours& neighbours,
                                       Scope scope) {
  if (!order_.home_of(attempt).empty()) {
    return find_at_home(attempt, neighbours, scope);
  }
  std::optional<std::size_t> rule;
  std::int64_t barred = 0;
  Preference preference{.avoid = order_.avoid, .within = scope};
  if (neighbours.has_rules()) {
    preference.open = [&](const NodeAccount& node) {
      const auto bar = neighbours.bar(node);
      rule = rule ? rule : bar;
      barred += bar ? 1 : 0;
      return !bar;
    };
  }
  auto outcome = state_.find(order_.job->demand, preference);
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
  if (scope != nullptr && !scope->contains(node->id)) {
    return barred_by(fmt::format("has task {} at home on node {}, outside its domain", task, name));
  }
  if (const auto rule = neighbours.bar(*node)) {
    Miss miss =
        barred_by(fmt::format("{}, which rules out node {}", neighbours.describe(*rule), name));
    miss.bar_reliefs = neighbours.reliefs();
    return miss;
  }
  auto outcome = state_.find_on(order_.job->demand, *node);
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
