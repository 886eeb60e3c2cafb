#include "core/cluster/gains.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir {

void Gains::note(const NodeAccount& node) {
  if (!nodes_.contains(node.id)) {
    nodes_[node.id] = {node.booked, node.cards};
  }
}

void Gains::clear() {
  nodes_.clear();
  lasting_.reset();
}

Reliefs Gains::left(const ClusterLedger& ledger) {
  Reliefs reliefs = lasting_;
  std::erase_if(nodes_, [&](const auto& entry) {
    const NodeAccount* node = ledger.find_node(entry.first);
    const Reliefs own = node != nullptr ? gained(entry.second, *node) : Reliefs{};
    reliefs |= own;
    return own.none();
  });
  return reliefs;
}

Reliefs Gains::gained(const Before& before, const NodeAccount& now) {
  const auto when = [](bool grew, Relief relief) { return grew ? only(relief) : Reliefs{}; };
  const bool same_cards =
      std::ranges::equal(before.cards, now.cards, [](const auto& old, const auto& card) {
        return card.share >= old.share && card.memory >= old.memory && card.queues >= old.queues &&
               (card.tenants > 0 || old.tenants == 0);
      });
  const bool named = std::ranges::any_of(before.booked.named, [&](const auto& old) {
    const Milli* booked = lookup(now.booked.named, old.first);
    return booked == nullptr || *booked < old.second;
  });
  return when(!same_cards, Relief::cards) | when(named, Relief::named) |
         when(now.booked.cpu < before.booked.cpu, Relief::cpu) |
         when(now.booked.memory < before.booked.memory, Relief::memory);
}

}  // namespace weir
