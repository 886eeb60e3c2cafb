#include "core/cluster/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/dump.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

void CardAccount::add(const CardGrant& grant, std::int32_t sign) {
  share += grant.share * sign;
  memory += grant.memory * sign;
  queues += grant.queues * sign;
  tenants += sign;
}

void add(HostResources& sum, const HostResources& part, std::int32_t sign) {
  sum.cpu += part.cpu * sign;
  sum.memory += part.memory * sign;
  for (const auto& [name, amount] : part.named) {
    if (!(sum.named[name] += amount * sign)) {
      sum.named.erase(name);
    }
  }
}

void ClusterLedger::apply(const Effect& effect) {
  std::visit(Overloaded{
                 [&](const NodeSet& set) { set_node(set.node); },
                 [&](const NodeRemoved& removed) { remove_node(removed.name); },
                 [&](const LinkSet& set) { links_[{.name = set.link.name}].rate = set.link.rate; },
                 [&](const LinkRemoved& removed) { remove_link({.name = removed.name}); },
                 [&](const HealthSet& health) { set_health(health); },
                 [&](const Placed& placed) { book(placed); },
                 [&](const Confirmed& confirmed) {
                   if (Booking* booking = booking_of(effect.job, confirmed.attempt)) {
                     booking->confirmed = true;
                   }
                 },
                 [&](const Withdrawn& withdrawn) {
                   if (Booking* booking = booking_of(effect.job, withdrawn.attempt)) {
                     booking->releasing = true;
                   }
                 },
                 [&](const Freed& freed) {
                   if (const Booking* booking = booking_of(effect.job, freed.attempt)) {
                     free(booking->id);
                   }
                 },
                 [](const auto&) {},
             },
             effect.change);
}

void ClusterLedger::set_node(const std::shared_ptr<const NodeSpec>& spec) {
  NodeId& id = node_ids_[spec->name];
  if (id == 0) {
    id = ++last_node_;
  }
  NodeAccount& node = nodes_[id];
  std::vector<CardAccount> cards(spec->cards.size());
  if (node.spec) {
    for (const LinkSpec& link : node.spec->links) {
      if (!index_of(spec->links, link.name)) {
        remove_link({id, link.name});
      }
    }
    const auto origins = card_origins(*node.spec, *spec);
    for (std::size_t card = 0; card < cards.size(); ++card) {
      const std::optional<std::size_t> origin = origins[card];
      cards[card].healthy = !origin || node.cards[*origin].healthy;
    }
  }
  node.id = id;
  node.spec = spec;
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
  nodes_.erase(id);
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

void ClusterLedger::book(const Placed& placed) {
  const BookingId id = ++last_booking_;
  NodeAccount& node = nodes_.at(node_ids_.at(placed.placement.node));
  Booking& booking = bookings_[id] = {id, placed.job, placed.attempt, node.id, placed.placement};
  booking_ids_[{placed.job->key, placed.attempt}] = id;
  node.bookings.insert(node.bookings.end(), id);
  add(node.booked, booking.resources().host, 1);
  debit_cards(node, booking, 1);
  for (const LinkName& name : placed.placement.links()) {
    LinkAccount& link = links_[booking.links.emplace_back(key_of(node.id, name))];
    link.booked += booking.resources().bandwidth;
    link.bookings.insert(link.bookings.end(), id);
  }
}

void ClusterLedger::free(BookingId id) {
  const auto entry = bookings_.extract(id);
  const Booking& booking = entry.mapped();
  booking_ids_.erase(std::pair{booking.job->key, booking.attempt});
  NodeAccount& node = nodes_.at(booking.node);
  node.bookings.erase(id);
  add(node.booked, booking.resources().host, -1);
  debit_cards(node, booking, -1);
  for (const LinkKey& key : booking.links) {
    LinkAccount& link = links_.at(key);
    link.booked -= booking.resources().bandwidth;
    link.bookings.erase(id);
    if (!link.rate && link.bookings.empty()) {
      links_.erase(key);
    }
  }
}

/// A card that has left the node is skipped, and debited again if its name comes back.
void ClusterLedger::debit_cards(NodeAccount& node, const Booking& booking, std::int32_t sign) {
  for (const CardGrant& grant : booking.placement.cards) {
    if (const auto card = index_of(node.spec->cards, grant.name)) {
      node.cards[*card].add(grant, sign);
    }
  }
}

Booking* ClusterLedger::booking_of(const JobKey& job, AttemptId attempt) {
  const BookingId* id = lookup(booking_ids_, std::pair{job, attempt});
  return id != nullptr ? &bookings_.at(*id) : nullptr;
}

const Booking* ClusterLedger::find_booking(const JobKey& job, AttemptId attempt) const {
  const BookingId* id = lookup(booking_ids_, std::pair{job, attempt});
  return id != nullptr ? &bookings_.at(*id) : nullptr;
}

const NodeAccount* ClusterLedger::find_node(const std::string& name) const {
  const NodeId* id = lookup(node_ids_, name);
  return id != nullptr ? find_node(*id) : nullptr;
}

const NodeAccount* ClusterLedger::find_node(NodeId id) const {
  return lookup(nodes_, id);
}

const LinkAccount* ClusterLedger::find_link(const LinkKey& key) const {
  return lookup(links_, key);
}

std::vector<NodeId> ClusterLedger::all_nodes() const {
  return sorted_keys(nodes_);
}

std::vector<LinkKey> ClusterLedger::all_links() const {
  return sorted_keys(links_);
}

std::string ClusterLedger::describe() const {
  std::string text;
  for (const NodeId id : all_nodes()) {
    const NodeAccount& node = nodes_.at(id);
    text += fmt::format("node {} {} healthy={} booked={}\n", id, dump(*node.spec), node.healthy,
                        dump(node.booked));
    for (std::size_t index = 0; index < node.cards.size(); ++index) {
      const CardAccount& card = node.cards[index];
      text += fmt::format("  card {} healthy={} share={} memory={} queues={} tenants={}\n",
                          node.spec->cards[index].name, card.healthy, card.share.count,
                          card.memory.count, card.queues, card.tenants);
    }
  }
  for (const LinkKey& key : all_links()) {
    const LinkAccount& link = links_.at(key);
    text += fmt::format("link {}/{} rate={} healthy={} booked={} bookings={}\n", key.node, key.name,
                        link.rate.count, link.healthy, link.booked.count, link.bookings.size());
  }
  for (const BookingId id : sorted_keys(bookings_)) {
    const Booking& booking = bookings_.at(id);
    text += fmt::format("booking {} {} {} confirmed={} releasing={}\n", dump(*booking.job),
                        dump(booking.attempt), dump(booking.placement), booking.confirmed,
                        booking.releasing);
  }
  return text;
}

}  // namespace weir
