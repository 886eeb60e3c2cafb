#include "core/placement/node_view.hpp"

#include <algorithm>
#include <tuple>

namespace weir {
namespace {

/// The index of `item`, which is appended if it is not there yet.
template <typename Item>
std::size_t enlist(std::vector<Item>& items, const Item& item) {
  const auto index = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
  if (index == items.size()) {
    items.push_back(item);
  }
  return index;
}

void choose_routes(NodeProfile& profile) {
  for (const bool nics : {true, false}) {
    for (const CardProfile& card : profile.cards) {
      if (card.path && (card.kind == CardKind::nic) == nics) {
        enlist(profile.routes, *card.path);
      }
    }
    if (!profile.routes.empty()) {
      return;
    }
  }
  for (std::size_t link = 0; link < profile.links.size(); ++link) {
    profile.routes.push_back(profile.paths.size());
    profile.paths.push_back({static_cast<std::uint16_t>(link)});
  }
}

template <typename Free>
BitsPerSecond over_own_links(const NodeState& node, Free free) {
  BitsPerSecond sum{node.own_links.empty() ? unmetered : 0};
  for (const LinkState& link : node.own_links) {
    sum += std::max(free(link), BitsPerSecond{});
  }
  return sum;
}

}  // namespace

NodeProfile make_profile(const NodeSpec& node) {
  NodeProfile profile{.labels = node.labels, .total = node.resources, .taints = node.taints};
  for (const LinkSpec& link : node.links) {
    profile.links.push_back({link.name, false});
  }
  std::vector<std::pair<CardKind, std::string_view>> banks;
  for (const CardSpec& card : node.cards) {
    Hops hops;
    for (const std::string& name : card.path) {
      const auto own = index_of(node.links, name);
      hops.push_back(static_cast<std::uint16_t>(own ? *own : enlist(profile.links, {name, true})));
    }
    profile.cards.push_back({card.kind, card.model, card.memory, card.queues, {}, card.numa});
    profile.cards.back().tags = card.tags;
    if (&card != node.cards.data()) {
      const CardSpec& last = *std::prev(&card);
      profile.cards.back().like_last =
          std::tie(card.kind, card.model, card.memory, card.queues, card.numa, card.tags) ==
          std::tie(last.kind, last.model, last.memory, last.queues, last.numa, last.tags);
    }
    if (card.kind != CardKind::nic) {
      profile.cards.back().bank = enlist(banks, {card.kind, card.model});
    }
    if (!hops.empty()) {
      profile.cards.back().path = enlist(profile.paths, hops);
    }
  }
  choose_routes(profile);
  return profile;
}

Room room_of(const NodeState& node) {
  const NodeProfile& profile = *node.profile;
  Room room{{node.free.cpu, node.free.memory, over_own_links(node, [](const LinkState& link) {
               return link.rate - link.booked - link.spare - link.reading.foreign;
             })}};
  for (std::size_t index = 0; index < profile.cards.size(); ++index) {
    const CardProfile& card = profile.cards[index];
    if (card.kind == CardKind::nic) {
      continue;
    }
    if (card.bank == room.banks.size()) {
      room.banks.push_back({card.kind, &card.model});
    }
    Bank& bank = room.banks[card.bank];
    const CardRow& row = node.cards[index];
    const Milli left = row.healthy && !row.cordoned ? row.share_left() : Milli{};
    ++bank.cards;
    if (left == whole_card) {
      ++bank.whole;
    } else if (left) {
      bank.shares.push_back(static_cast<std::int16_t>(left.count));
    }
  }
  return room;
}

HostAmounts total_of(const NodeState& node) {
  return {node.profile->total.cpu, node.profile->total.memory,
          over_own_links(node, [](const LinkState& link) { return link.rate; })};
}

}  // namespace weir
