#include "core/cluster/allocator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/cluster/tenancy.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "core/placement/matching.hpp"

namespace weir {

Placement make_placement(const Request& request, const NodeProfile& profile, const NodeSpec& node,
                         const Offer& offer) {
  Placement placement{.node = node.name};
  const auto* card = offer.cards.begin();
  for (const CardAsk& ask : request.asks) {
    for (std::size_t taken = 0; taken < ask.count; ++taken) {
      const CardSpec& spec = node.cards[*card++];
      placement.cards.push_back({spec.name, spec.uuid, ask.share, ask.memory, ask.queues});
    }
  }
  for (const std::size_t index : offer.paths) {
    Path& path = placement.paths.emplace_back();
    for (const std::uint16_t hop : profile.paths[index]) {
      path.push_back(profile.links[hop]);
    }
  }
  return placement;
}

std::optional<std::int32_t> Preference::standing(const Demand& demand, const NodeAccount& node,
                                                 const NodeProfile& profile,
                                                 const Offer& offer) const {
  const auto is_permitted = [&](std::size_t path) {
    return std::ranges::all_of(profile.paths[path], [&](std::uint16_t hop) {
      return permitted(key_of(node.id, profile.links[hop]));
    });
  };
  if ((within != nullptr && !within->contains(node.id)) ||
      (permitted && !std::ranges::all_of(offer.paths, is_permitted)) || (open && !open(node))) {
    return std::nullopt;
  }
  const auto avoided = std::ranges::find(avoid, node.spec->name);
  const bool shunned =
      untolerated(demand, profile.taints, TaintEffect::prefer_no_schedule) != nullptr;
  const auto resort =
      static_cast<std::int32_t>(avoided == avoid.end() ? 0 : 2 * (avoid.begin() - avoided - 1)) -
      (shunned ? 1 : 0);
  // No number of wishes outweighs a refusal or a taint.
  constexpr auto all_wishes = static_cast<std::int32_t>(limits::layout_rules) * limits::wish_weight;
  return (resort * (all_wishes + 1)) - (regret ? regret(node) : 0);
}

/// The state of one walk down a column.
struct Allocator::Search {
  struct Pick {
    Slot slot = 0;
    NodeId node = 0;
    std::int32_t standing = 0;
    Offer offer;
  };

  const Request& request;
  const Column& column;
  const Preference& preference;
  Tally tally;
  std::optional<Pick> best;
  /// The nearest of the offers that a shared link's exact state turned into a refusal.
  std::optional<std::pair<Slot, Refusal>> overturned;
};

Allocator::Allocator(RowSources sources, const Policy& policy)
    : sources_(sources), matrix_(evaluator_for(policy)) {}

void Allocator::refresh(Dirty& dirty) {
  for (const std::string& name : std::exchange(dirty.shared_links, {})) {
    matrix_.set_shared_link(name, link_state({.name = name}));
  }
  for (const NodeId id : std::exchange(dirty.nodes, {})) {
    if (const NodeAccount* node = sources_.ledger.find_node(id)) {
      matrix_.set_node(id, node_state(*node));
    } else {
      matrix_.remove_node(id);
      described_.erase(id);
    }
  }
}

std::shared_ptr<const NodeProfile> Allocator::intern(NodeProfile profile) {
  const auto entry = profiles_.try_emplace(std::move(profile)).first;
  std::shared_ptr<const NodeProfile> shared = entry->second.lock();
  if (!shared) {
    // It may be the last user of another, which must not be erased while this one is.
    shared.reset(&entry->first,
                 [this, entry](const NodeProfile*) { const auto gone = profiles_.extract(entry); });
    entry->second = shared;
  }
  return shared;
}

const std::shared_ptr<const NodeProfile>& Allocator::profile_of(const NodeAccount& node) {
  Described& described = described_[node.id];
  if (described.spec != node.spec) {
    NodeProfile profile = make_profile(*node.spec);
    if (!profile.labels.empty() && !profile.labels.contains(request_label)) {
      Labels labels = std::exchange(profile.labels, {});
      profile.unlabelled = intern(profile);
      profile.labels = std::move(labels);
    }
    described = {node.spec, intern(std::move(profile))};
  }
  return described.profile;
}

LinkState Allocator::link_state(const LinkKey& key, SharedLinks shared) const {
  const LinkAccount* link = sources_.ledger.find_link(key);
  if (link == nullptr || !link->rate) {
    return {};
  }
  const LinkUse use =
      shared == SharedLinks::vacated ? LinkUse{} : use_of(sources_.ledger, sources_.overlay, key);
  const LinkStatus heard = sources_.freshness.stale(key) ? LinkStatus::stale : LinkStatus::up;
  return {.status = link->healthy ? heard : LinkStatus::down,
          .rate = link->rate,
          .booked = use.booked,
          .reading = sources_.readings.link(key),
          .tenant_slack = sources_.readings.tenant_slack(key),
          .spare = use.spare + use.held,
          .held = use.held};
}

NodeState Allocator::node_state(const NodeAccount& node) {
  const NodeSpec& spec = *node.spec;
  const NodeReadings& readings = sources_.readings.node(node.id);
  NodeState state{.profile = profile_of(node),
                  .healthy = node.healthy,
                  .cordoned = node.cordoned,
                  .liveness = node.liveness,
                  .free = spec.resources,
                  .foreign_cpu = readings.foreign.cpu,
                  .foreign_memory = readings.foreign.memory};
  const NodeUse use = use_of(sources_.ledger, sources_.overlay, node);
  state.free.cpu -= use.host.cpu + state.foreign_cpu;
  state.free.memory -= use.host.memory + state.foreign_memory;
  for (auto& [name, free] : state.free.named) {
    if (const Milli* booked = lookup(use.host.named, name)) {
      free -= *booked;
    }
  }
  state.cards.reserve(spec.cards.size());
  for (std::size_t index = 0; index < spec.cards.size(); ++index) {
    const CardAccount& card = use.cards[index];
    const Milli used{std::llround(readings.card_utilization[index] * whole_card.real())};
    state.cards.push_back({.free_share = std::max(whole_card - card.share, Milli{}),
                           .free_memory = spec.cards[index].memory - card.memory,
                           .free_queues = spec.cards[index].queues - card.queues,
                           .foreign_use = std::max(used - node.cards[index].share, Milli{}),
                           .occupied = card.tenants > 0,
                           .healthy = card.healthy,
                           .cordoned = card.cordoned});
  }
  for (const LinkSpec& link : spec.links) {
    state.own_links.push_back(link_state({node.id, link.name}));
  }
  if (sources_.calendar.leased()) {
    add_lent_room(state, sources_.ledger, sources_.overlay, node);
  }
  if (const Policy& policy = *sources_.context.policy; !policy.rules.empty()) {
    add_camps(state, sources_.ledger, sources_.overlay, node, policy);
  }
  return state;
}

std::variant<Found, Miss> Allocator::find(const Demand& demand, const Preference& preference) {
  const CapacityMatrix::Class cached = matrix_.shortlist(demand);
  Search search{cached.request, cached.column, preference, cached.column.tally()};
  walk(search);
  if (!search.best) {
    const Column& all = matrix_.refresh(demand).column;
    for (std::size_t obstacle = 0; obstacle < obstacle_count; ++obstacle) {
      search.tally.at(obstacle) += all.tally().at(obstacle) - search.column.tally().at(obstacle);
    }
    return nearest_miss(search, all);
  }

  const Search::Pick& best = *search.best;
  const NodeSpec& spec = *sources_.ledger.node(best.node).spec;
  const NodeView view = matrix_.exact_view(best.slot, search.request);
  Found found{make_placement(search.request, view.profile, spec, best.offer),
              {best.standing, best.offer.utility},
              describe_offer({matrix_.evaluator(), search.request, view, spec}, best.offer)};
  const std::span poor = std::span{search.tally}.subspan(static_cast<std::size_t>(Obstacle::stale));
  if (const std::int64_t nodes = std::reduce(poor.begin(), poor.end()); nodes > 0) {
    found.message += found.message.empty() ? "" : "; ";
    found.message += describe_detour(nearest_miss(search, search.column), nodes);
  }
  return found;
}

std::vector<LinkState> Allocator::links_of(const Request& request, NodeId node,
                                           const NodeState& state, SharedLinks shared) const {
  std::vector<LinkState> links;
  if (request.demand.uses_channel()) {
    links = state.own_links;
    for (const LinkName& link : std::span{state.profile->links}.subspan(links.size())) {
      links.push_back(link_state(key_of(node, link), shared));
    }
  }
  return links;
}

std::variant<Found, Miss> Allocator::find_on(const Demand& demand, const NodeAccount& node) {
  const Request request(demand);
  const NodeState state = node_state(node);
  const std::vector<LinkState> links = links_of(request, node.id, state);
  const Room room = room_of(state);
  const NodeView view{*state.profile, state, room, links};
  const Encounter encounter{matrix_.evaluator(), request, view, *node.spec};
  const Evaluation result = matrix_.evaluator().evaluate(request, view);
  if (const auto* offer = std::get_if<Offer>(&result)) {
    return Found{make_placement(request, view.profile, *node.spec, *offer),
                 {0, offer->utility},
                 describe_offer(encounter, *offer)};
  }
  Miss miss = describe_refusal(encounter, std::get<Refusal>(result));
  miss.tally.at(static_cast<std::size_t>(miss.obstacle)) = 1;
  return miss;
}

std::optional<Obstacle> Allocator::obstacle_on(const Request& request, const NodeAccount& node,
                                               SharedLinks shared) {
  const NodeState state = node_state(node);
  const std::vector<LinkState> links = links_of(request, node.id, state, shared);
  const Evaluation result =
      matrix_.evaluator().evaluate(request, {*state.profile, state, room_of(state), links});
  const auto* refusal = std::get_if<Refusal>(&result);
  return refusal != nullptr ? std::optional{refusal->obstacle} : std::nullopt;
}

/// Considers the offers, best first. Those of a few nodes are ranked apart, as they may be far
/// down.
void Allocator::walk(Search& search) {
  constexpr std::size_t few_is_one_in = 8;
  const Column& column = search.column;
  const std::set<NodeId>* within = search.preference.within;
  if (within == nullptr || within->size() * few_is_one_in > matrix_.groups()) {
    column.walk_offers([&](Slot slot) { return !consider(search, slot); });
    return;
  }
  std::vector<std::pair<Cell, Slot>> offers;
  for (const NodeId node : *within) {
    const Slot slot = matrix_.slot_of(node);
    if (const Cell cell = column.at(slot); cell.nodes > 0 && !cell.obstacle) {
      offers.emplace_back(cell, slot);
    }
  }
  std::ranges::sort(offers, &Cell::outranks, &std::pair<Cell, Slot>::first);
  offers.erase(std::ranges::unique(offers).begin(), offers.end());
  if (std::ranges::any_of(offers,
                          [&](const auto& offer) { return consider(search, offer.second); })) {
    return;
  }
  std::size_t seen = 0;
  column.walk_offers([&](Slot /*slot*/) { return ++seen <= offers.size(); });
  search.preference.passed_over |= seen > offers.size();
}

/// Returns whether the search is over.
bool Allocator::consider(Search& search, Slot slot) {
  const Members& members = matrix_.members(slot);
  const std::set<NodeId>* within = search.preference.within;
  if (within != nullptr && within->size() < members.size() && !members.key_comp().scrambled) {
    return consider(search, slot, *within, [&](NodeId node) { return members.contains(node); });
  }
  return consider(search, slot, members,
                  [&](NodeId node) { return within == nullptr || within->contains(node); });
}

template <typename Nodes, typename Test>
bool Allocator::consider(Search& search, Slot slot, const Nodes& nodes, Test is_candidate) {
  if (std::ranges::none_of(nodes, is_candidate)) {
    search.preference.passed_over = true;
    return false;
  }
  const NodeView view = matrix_.exact_view(slot, search.request);
  Evaluation result = matrix_.evaluator().evaluate(search.request, view);
  if (const auto* refusal = std::get_if<Refusal>(&result)) {
    search.tally.at(static_cast<std::size_t>(refusal->obstacle)) += search.column.at(slot).nodes;
    if (!search.overturned || refusal->nearer_than(search.overturned->second)) {
      search.overturned = {slot, *refusal};
    }
    return false;
  }
  const auto& offer = std::get<Offer>(result);
  for (const NodeId node : nodes) {
    if (!is_candidate(node)) {
      continue;
    }
    const auto standing = search.preference.standing(
        search.request.demand, sources_.ledger.node(node), view.profile, offer);
    if (standing && (!search.best || *standing > search.best->standing)) {
      search.best = {slot, node, *standing, offer};
    }
    if (standing == 0) {
      return true;
    }
  }
  return false;
}

Miss Allocator::nearest_miss(const Search& search, const Column& column) {
  std::optional<std::pair<Slot, Refusal>> nearest = search.overturned;
  if (const auto slot = column.nearest_refusal()) {
    const Refusal refusal = std::get<Refusal>(
        matrix_.evaluator().evaluate(search.request, matrix_.exact_view(*slot, search.request)));
    if (!nearest || refusal.nearer_than(nearest->second)) {
      nearest = {*slot, refusal};
    }
  }
  if (!nearest) {
    return {};
  }
  const auto& [slot, refusal] = *nearest;
  const NodeSpec& spec = *sources_.ledger.node(column.at(slot).leader).spec;
  const NodeView view = matrix_.exact_view(slot, search.request);
  Miss miss = describe_refusal({matrix_.evaluator(), search.request, view, spec}, refusal);
  miss.tally = search.tally;
  return miss;
}

std::vector<std::string> Allocator::differences_from_rebuild(const Policy& policy) {
  Dirty everything;
  everything.mark_all(sources_.ledger);
  Allocator rebuilt(sources_, policy);
  rebuilt.refresh(everything);
  return matrix_.differences_from(rebuilt.matrix_);
}

}  // namespace weir
