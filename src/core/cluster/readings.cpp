#include "core/cluster/readings.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir {

void Readings::describe(NodeId node, const NodeSpec* before, const NodeSpec& after) {
  std::vector<double>& cards = nodes_[node].card_utilization;
  std::vector<double> kept(after.cards.size());
  if (before != nullptr) {
    std::ranges::transform(card_origins(*before, after), kept.begin(),
                           [&](const auto& origin) { return origin ? cards[*origin] : 0.0; });
  }
  cards = std::move(kept);
}

void Readings::publish(const ClusterLedger& ledger, const NodeAccount& node,
                       const NodeReport& report, Dirty& dirty) {
  for (const auto& [link, reading] : report.links) {
    publish(ledger, {node.id, node.spec->links[link].name}, reading, dirty);
  }
  for (const auto& [link, outlook] : report.outlooks) {
    publish({node.id, node.spec->links[link].name}, outlook, dirty);
  }
  if (report.card_utilization.empty() && !report.foreign) {
    return;
  }
  NodeReadings& readings = nodes_.at(node.id);
  for (const auto& [card, utilization] : report.card_utilization) {
    readings.card_utilization[card] = utilization;
  }
  if (report.foreign) {
    readings.foreign = *report.foreign;
    dirty.reliefs |= only(Relief::cpu) | only(Relief::memory);
  }
  dirty.nodes.insert(node.id);
}

void Readings::publish(const ClusterLedger& ledger, const LinkKey& link, const LinkReading& reading,
                       Dirty& dirty) {
  const LinkReading old = std::exchange(links_[link], reading);
  if (reading == LinkReading{}) {
    links_.erase(link);
  }
  dirty.mark(link);
  dirty.reliefs |= only(Relief::channel);
  if (old.base_delay == reading.base_delay || !slacks_on_.contains(link)) {
    return;
  }
  for (const BookingId id : ledger.find_link(link)->bookings) {
    if (const Booking& booking = ledger.booking(id); booking.job->demand.max_delay) {
      remove_tenant(booking);
      add_tenant(booking);
      dirty.mark(booking);
    }
  }
}

void Readings::publish(const LinkKey& link, const LinkOutlook& outlook, Dirty& dirty) {
  outlooks_[link] = outlook;
  dirty.suspect_links.insert(link);
}

void Readings::forget(const ClusterLedger& ledger, const LinkKey& link, Dirty& dirty) {
  publish(ledger, link, {}, dirty);
  outlooks_.erase(link);
}

void Readings::add_tenant(const Booking& booking) {
  const std::optional<Duration> tolerated = booking.job->demand.max_delay;
  if (!tolerated) {
    return;
  }
  Duration longest{};
  for (const Path& path : booking.placement.paths) {
    Duration delay{};
    for (const LinkName& name : path) {
      delay += link(key_of(booking.node, name)).base_delay;
    }
    longest = std::max(longest, delay);
  }
  const double slack = slack_of_[booking.id] = delay_slack(longest, tolerated);
  for (const LinkKey& key : booking.links) {
    slacks_on_[key].insert(slack);
  }
}

void Readings::add_tenants(const ClusterLedger& ledger) {
  slack_of_.clear();
  slacks_on_.clear();
  for (const NodeId node : ledger.all_nodes()) {
    for (const BookingId id : ledger.node(node).bookings) {
      add_tenant(ledger.booking(id));
    }
  }
}

void Readings::remove_tenant(const Booking& booking) {
  const auto slack = slack_of_.extract(booking.id);
  if (!slack) {
    return;
  }
  for (const LinkKey& key : booking.links) {
    std::multiset<double>& slacks = slacks_on_.at(key);
    slacks.erase(slacks.find(slack.mapped()));
    if (slacks.empty()) {
      slacks_on_.erase(key);
    }
  }
}

LinkReading Readings::link(const LinkKey& link) const {
  const LinkReading* reading = lookup(links_, link);
  return reading != nullptr ? *reading : LinkReading{};
}

const LinkOutlook* Readings::outlook(const LinkKey& link) const {
  return lookup(outlooks_, link);
}

bool Readings::has_outlook(const Booking& booking) const {
  return std::ranges::any_of(booking.links,
                             [&](const LinkKey& link) { return outlooks_.contains(link); });
}

double Readings::tenant_slack(const LinkKey& link) const {
  const auto* slacks = lookup(slacks_on_, link);
  return slacks != nullptr ? *slacks->begin() : 1;
}

}  // namespace weir
