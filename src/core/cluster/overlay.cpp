#include "core/cluster/overlay.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir {
namespace {

void count_in(NodeUse& use, const NodeSpec& node, const JobSpec& job, const Placement& placement,
              std::int32_t sign) {
  add(use.host, job.demand.resources.host, sign);
  for (const CardGrant& grant : placement.cards) {
    if (const auto card = index_of(node.cards, grant.name)) {
      use.cards[*card].add(grant, sign);
    }
  }
}

/// A task that takes only a card's memory cannot start once others have all of its share.
void keep_a_sliver(NodeUse& held, const NodeSpec& node, const Placement& placement) {
  for (const CardGrant& grant : placement.cards) {
    if (const auto card = index_of(node.cards, grant.name); card && !grant.share && grant.memory) {
      held.cards[*card].share += Milli{1};
    }
  }
}

void add_positive(NodeUse& use, const NodeUse& more) {
  const auto raise = [](auto& sum, auto part) { sum += std::max(part, decltype(part){}); };
  raise(use.host.cpu, more.host.cpu);
  raise(use.host.memory, more.host.memory);
  for (const auto& [name, amount] : more.host.named) {
    raise(use.host.named[name], amount);
  }
  for (std::size_t card = 0; card < use.cards.size(); ++card) {
    raise(use.cards[card].share, more.cards[card].share);
    raise(use.cards[card].memory, more.cards[card].memory);
    raise(use.cards[card].queues, more.cards[card].queues);
    raise(use.cards[card].tenants, more.cards[card].tenants);
  }
}

/// Holds whose room comes free together.
using Party = std::vector<std::pair<const HeldRoom*, const std::vector<std::size_t>*>>;

/// Those that evict form one party, since they may share what one victim frees.
std::vector<Party> parties_of(const ClusterLedger& ledger, const Overlay& overlay,
                              const Holds::Places* holders) {
  std::vector<Party> parties;
  Party evicting;
  if (holders == nullptr) {
    return parties;
  }
  for (const auto& [job, places] : *holders) {
    if (!overlay.lifted.contains(job)) {
      const HeldRoom& room = ledger.holds().all().at(job);
      (room.hold.kind == HoldKind::evicting ? evicting : parties.emplace_back())
          .emplace_back(&room, &places);
    }
  }
  if (!evicting.empty()) {
    parties.push_back(std::move(evicting));
  }
  return parties;
}

bool awaits(const Party& party, const Overlay& overlay, BookingId id) {
  return !overlay.absent.contains(id) && std::ranges::any_of(party, [&](const auto& member) {
    return std::ranges::binary_search(member.first->awaited, id);
  });
}

BitsPerSecond held_on(const ClusterLedger& ledger, const Overlay& overlay, const LinkKey& key,
                      const Party& party) {
  const LinkName name{key.name, key.node == LinkKey::shared};
  const auto passes_it = [&](const Path& path) { return std::ranges::count(path, name) > 0; };
  BitsPerSecond held;
  for (const auto& [room, places] : party) {
    for (const std::size_t place : *places) {
      if (std::ranges::any_of(room->hold.places[place].paths, passes_it)) {
        held += room->job->demand.headroom();
      }
    }
  }
  if (!held) {
    return held;
  }
  std::vector<BookingId> awaited;
  for (const auto& [room, places] : party) {
    awaited.insert(awaited.end(), room->awaited.begin(), room->awaited.end());
  }
  std::ranges::sort(awaited);
  awaited.erase(std::ranges::unique(awaited).begin(), awaited.end());
  const std::set<BookingId>& tenants = ledger.find_link(key)->bookings;
  for (const BookingId id : awaited) {
    if (tenants.contains(id) && !overlay.absent.contains(id)) {
      held -= ledger.booking(id).resources().bandwidth + ledger.booking(id).spare();
    }
  }
  return std::max(held, BitsPerSecond{});
}

}  // namespace

NodeUse use_of(const ClusterLedger& ledger, const Overlay& overlay, const NodeAccount& node) {
  NodeUse use{node.booked, node.cards};
  const auto count_out = [&](NodeUse& from, auto applies) {
    for (const BookingId id : node.bookings) {
      if (applies(id)) {
        count_in(from, *node.spec, *ledger.booking(id).job, ledger.booking(id).placement, -1);
      }
    }
  };
  if (!overlay.absent.empty()) {
    count_out(use, [&](BookingId id) { return overlay.absent.contains(id); });
  }
  for (const Party& party : parties_of(ledger, overlay, ledger.holds().on_node(node.spec->name))) {
    NodeUse held{.cards = std::vector<CardAccount>(node.cards.size())};
    for (const auto& [room, places] : party) {
      for (const std::size_t place : *places) {
        count_in(held, *node.spec, *room->job, room->hold.places[place], 1);
        keep_a_sliver(held, *node.spec, room->hold.places[place]);
      }
    }
    count_out(held, [&](BookingId id) { return awaits(party, overlay, id); });
    add_positive(use, held);
  }
  return use;
}

LinkUse use_of(const ClusterLedger& ledger, const Overlay& overlay, const LinkKey& key) {
  const LinkAccount& link = *ledger.find_link(key);
  LinkUse use{link.booked, link.spare};
  if (const BitsPerSecond* claimed = lookup(overlay.claimed, key)) {
    use.spare += *claimed;
  }
  const auto [fewer, more] =
      std::minmax({&overlay.absent, &link.bookings},
                  [](const auto* one, const auto* other) { return one->size() < other->size(); });
  for (const BookingId id : *fewer) {
    if (more->contains(id)) {
      use.booked -= ledger.booking(id).resources().bandwidth;
      use.spare -= ledger.booking(id).spare();
    }
  }
  const Holds& holds = ledger.holds();
  if (holds.all().empty()) {
    return use;
  }
  const Holds::Places* holders = key.node == LinkKey::shared
                                     ? holds.on_shared_link(key.name)
                                     : holds.on_node(ledger.node(key.node).spec->name);
  for (const Party& party : parties_of(ledger, overlay, holders)) {
    use.held += held_on(ledger, overlay, key, party);
  }
  return use;
}

}  // namespace weir
