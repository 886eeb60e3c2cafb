// The part of a cluster's ledger that follows its nodes and links.
#include "core/cluster/ledger.hpp"

#include <algorithm>

namespace weir {

void ClusterLedger::set_node(const std::shared_ptr<const NodeSpec>& spec) {
  NodeId& id = node_ids_[spec->name];
  if (id == 0) {
    id = node_order_.emplace_back(++last_node_);
  }
  NodeAccount& node = nodes_[id];
  std::vector<CardAccount> cards(spec->cards.size());
  if (node.spec) {
    directory_.remove(id, *node.spec);
    for (const LinkSpec& link : node.spec->links) {
      if (!index_of(spec->links, link.name)) {
        remove_link({id, link.name});
      }
    }
    const auto origins = card_origins(*node.spec, *spec);
    for (std::size_t card = 0; card < cards.size(); ++card) {
      const std::optional<std::size_t> origin = origins[card];
      cards[card].healthy = !origin || node.cards[*origin].healthy;
      // A cordon goes by name: the card that replaces a drained one waits for its `undrain`.
      const auto named = index_of(node.spec->cards, spec->cards[card].name, card);
      cards[card].cordoned = named && node.cards[*named].cordoned;
    }
  }
  node.id = id;
  node.spec = spec;
  directory_.add(id, *spec);
  node.cards = std::move(cards);
  for (const LinkSpec& link : spec->links) {
    links_[{id, link.name}].rate = link.rate;
  }
  for (const BookingId booking : node.bookings) {
    debit_cards(node, bookings_.at(booking), 1);
  }
}

void ClusterLedger::remove_node(const std::string& name) {
  const NodeId id = node_ids_.at(name);
  const NodeAccount& node = nodes_.at(id);
  while (!node.bookings.empty()) {
    free(*node.bookings.begin());
  }
  for (const LinkSpec& link : node.spec->links) {
    remove_link({id, link.name});
  }
  directory_.remove(id, *node.spec);
  nodes_.erase(id);
  loans_.erase(id);
  node_order_.erase(std::ranges::lower_bound(node_order_, id));
  node_ids_.erase(name);
}

void ClusterLedger::remove_link(const LinkKey& key) {
  LinkAccount& link = links_.at(key);
  link.rate = {};
  link.healthy = true;
  if (link.bookings.empty()) {
    links_.erase(key);
  }
}

void ClusterLedger::set_health(const HealthSet& health) {
  const NodeId id = health.node.empty() ? LinkKey::shared : node_ids_.at(health.node);
  if (health.part == Part::link) {
    links_.at(LinkKey{id, health.name}).healthy = health.healthy;
    return;
  }
  NodeAccount& node = nodes_.at(id);
  if (health.part == Part::node) {
    node.healthy = health.healthy;
  } else if (const auto card = index_of(node.spec->cards, health.name)) {
    node.cards[*card].healthy = health.healthy;
  }
}

void ClusterLedger::set_cordon(const CordonSet& cordon) {
  NodeAccount& node = nodes_.at(node_ids_.at(cordon.node));
  if (cordon.card.empty()) {
    node.cordoned = cordon.cordoned;
  } else if (const auto card = index_of(node.spec->cards, cordon.card)) {
    node.cards[*card].cordoned = cordon.cordoned;
  }
}

void ClusterLedger::set_loan(const LoanSet& set) {
  const NodeId id = node_ids_.at(set.node);
  if (set.loan) {
    loans_[id] = *set.loan;
  } else {
    loans_.erase(id);
  }
}

void ClusterLedger::set_liveness(const LivenessSet& set) {
  NodeAccount& node = nodes_.at(node_ids_.at(set.node));
  node.liveness = set.liveness;
  while (set.liveness == Liveness::lost && !node.bookings.empty()) {
    free(*node.bookings.begin());
  }
}

}  // namespace weir
