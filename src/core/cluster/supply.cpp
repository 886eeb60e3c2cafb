#include "core/cluster/supply.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/placement/node_view.hpp"

namespace weir {

void Supply::count(const NodeAccount& node, std::int64_t sign) {
  if (!node.healthy || node.cordoned || node.liveness >= Liveness::lost) {
    return;
  }
  changed_ = true;
  const NodeSpec& spec = *node.spec;
  Resources total{.host = spec.resources};
  Sum gpu_memory = 0;
  for (std::size_t index = 0; index < spec.cards.size(); ++index) {
    const CardSpec& card = spec.cards[index];
    if (!node.cards[index].healthy || node.cards[index].cordoned) {
      continue;
    }
    if (card.kind == CardKind::nic) {
      total.queues += card.queues;
    } else {
      total.of(card.kind) += whole_card;
    }
    gpu_memory += card.kind == CardKind::gpu ? card.memory.count : 0;
  }

  const NodeProfile profile = make_profile(spec);
  std::set<std::uint16_t> doors;
  for (const std::size_t route : profile.routes) {
    doors.insert(std::ranges::min(profile.paths[route], {}, [&](std::uint16_t hop) {
      return profile.links[hop].shared ? std::pair{true, BitsPerSecond{}}
                                       : std::pair{false, spec.links[hop].rate};
    }));
  }
  for (const std::uint16_t door : doors) {
    const LinkName& link = profile.links[door];
    if (!link.shared) {
      total.bandwidth += spec.links[door].rate;
      continue;
    }
    shared_doors_[link.name] += sign;
    if (shared_doors_.at(link.name) == 0) {
      shared_doors_.erase(link.name);
    }
  }
  add(nodes_, amounts_of(total), sign);
  add(nodes_, {{"gpu_memory", gpu_memory}}, sign);
}

std::optional<Amounts> Supply::take_news(const ClusterLedger& ledger) {
  if (!std::exchange(changed_, false)) {
    return std::nullopt;
  }
  Amounts total = nodes_;
  for (const auto& [name, routes] : shared_doors_) {
    if (const LinkAccount* link = ledger.find_link({.name = name})) {
      add(total, {{"bandwidth", link->rate.count}});
    }
  }
  return total;
}

}  // namespace weir
