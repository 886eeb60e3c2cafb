#include "core/cluster/adoption.hpp"

#include <algorithm>
#include <numeric>

#include "core/placement/matching.hpp"
#include "core/placement/node_view.hpp"

namespace weir {
namespace {

std::vector<std::size_t> emptiest_first(const NodeAccount& node) {
  std::vector<std::size_t> cards(node.cards.size());
  std::iota(cards.begin(), cards.end(), 0);
  std::ranges::stable_sort(cards, {}, [&](std::size_t card) {
    return std::pair{node.cards[card].share, node.cards[card].tenants};
  });
  return cards;
}

/// Those of its cards, or else the node's first route.
std::vector<Path> paths_for(const std::vector<CardGrant>& grants, const NodeSpec& node) {
  const NodeProfile profile = make_profile(node);
  std::set<std::size_t> taken;
  for (const CardGrant& grant : grants) {
    if (const auto card = index_of(node.cards, grant.name); card && profile.cards[*card].path) {
      taken.insert(profile.cards[*card].path.value());
    }
  }
  if (taken.empty() && !profile.routes.empty()) {
    taken.insert(profile.routes.front());
  }
  std::vector<Path> paths;
  for (const std::size_t index : taken) {
    Path& path = paths.emplace_back();
    for (const std::uint16_t hop : profile.paths[index]) {
      path.push_back(profile.links[hop]);
    }
  }
  return paths;
}

}  // namespace

bool can_count(const JobSpec& job, const NodeAccount& node) {
  Amounts sums = amounts_of(job.demand.resources);
  add(sums, amounts_of({.host = node.booked}));
  return std::ranges::all_of(
      sums, [](const auto& sum) { return sum.second < Sum{std::int64_t{1} << 62U}; });
}

Placement adopted_place(const JobSpec& job, const NodeAccount& node) {
  const NodeSpec& spec = *node.spec;
  const std::vector<std::string>& named = job.adopt.value().cards;
  Placement place{.node = spec.name};
  for (const CardAsk& ask : asks_of(job.demand)) {
    std::vector<std::size_t> cards = emptiest_first(node);
    const auto is_named = [&](std::size_t card) {
      return std::ranges::binary_search(named, spec.cards[card].name);
    };
    std::erase_if(cards, [&](std::size_t card) {
      return is_named(card) ? spec.cards[card].kind != ask.kind
                            : !suits(job.demand, ask, spec.cards[card]);
    });
    std::ranges::stable_partition(cards, is_named);
    cards.resize(std::min(cards.size(), ask.count));
    for (const std::size_t card : cards) {
      place.cards.push_back(
          {spec.cards[card].name, spec.cards[card].uuid, ask.share, ask.memory, ask.queues});
    }
  }
  if (job.demand.uses_channel()) {
    place.paths = paths_for(place.cards, spec);
  }
  return place;
}

}  // namespace weir
