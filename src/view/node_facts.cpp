#include "view/node_facts.hpp"

#include <algorithm>

namespace weir::view {
namespace {

Standing standing_by(bool healthy, bool cordoned) {
  if (!healthy) {
    return Standing::unhealthy;
  }
  return cordoned ? Standing::drained : Standing::ready;
}

}  // namespace

Standing standing_of(const NodeAccount& node) {
  switch (node.liveness) {
    case Liveness::suspect:
      return Standing::suspect;
    case Liveness::returning:
      return Standing::returning;
    case Liveness::lost:
      return Standing::lost;
    case Liveness::alive:
      break;
  }
  return standing_by(node.healthy, node.cordoned);
}

Standing standing_of(const NodeAccount& node, std::size_t card) {
  return std::max(standing_of(node),
                  standing_by(node.cards[card].healthy, node.cards[card].cordoned));
}

Accelerators accelerators_of(const ClusterState& state, const NodeAccount& node) {
  const NodeReadings& readings = state.readings.node(node.id);
  Accelerators all;
  for (std::size_t card = 0; card < node.cards.size(); ++card) {
    if (node.spec->cards[card].kind != CardKind::nic) {
      ++all.count;
      all.booked += node.cards[card].share;
      all.busy += readings.card_utilization[card];
    }
  }
  return all;
}

NamedLink link_on(LinkReader& reader, const NodeAccount& node, const std::string& name) {
  const bool shared = !index_of(node.spec->links, name);
  return {&name, shared, shared ? reader.read_shared(name) : reader.read({node.id, name})};
}

std::optional<NamedLink> worst_link(LinkReader& reader, const NodeAccount& node) {
  std::optional<NamedLink> worst;
  const auto consider = [&](const std::string& name) {
    const NamedLink link = link_on(reader, node, name);
    if (!worst || link.facts.severity() > worst->facts.severity()) {
      worst = link;
    }
  };
  for (const LinkSpec& link : node.spec->links) {
    consider(link.name);
  }
  const std::vector<std::string>* last_path = nullptr;
  for (const CardSpec& card : node.spec->cards) {
    if (last_path != nullptr && card.path == *last_path) {
      continue;
    }
    last_path = &card.path;
    for (const std::string& name : card.path) {
      if (!index_of(node.spec->links, name)) {
        consider(name);
      }
    }
  }
  return worst;
}

}  // namespace weir::view
