// The readings that have been published to a cluster, and the slack they leave its tasks.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <set>
#include <vector>

#include "core/cluster/dirty.hpp"
#include "core/node/node.hpp"

namespace weir {

struct NodeReadings {
  HostUse foreign;
  std::vector<double> card_utilization;  // As the node's cards.

  WEIR_FIELDS(foreign, card_utilization)
};

class Readings {
 public:
  /// `before` is null for a new node.
  void describe(NodeId node, const NodeSpec* before, const NodeSpec& after);
  void forget(NodeId node) { nodes_.erase(node); }
  void publish(const ClusterLedger& ledger, const NodeAccount& node, const NodeReport& report,
               Dirty& dirty);
  void publish(const ClusterLedger& ledger, const LinkKey& link, const LinkReading& reading,
               Dirty& dirty);
  void publish(const LinkKey& link, const LinkOutlook& outlook, Dirty& dirty);
  void forget(const ClusterLedger& ledger, const LinkKey& link, Dirty& dirty);

  /// A task with a delay limit holds later ones on its links to its own slack.
  void add_tenant(const Booking& booking);
  void remove_tenant(const Booking& booking);

  [[nodiscard]] const NodeReadings& node(NodeId node) const { return nodes_.at(node); }
  [[nodiscard]] LinkReading link(const LinkKey& link) const;
  /// Null for a link never sampled.
  [[nodiscard]] const LinkOutlook* outlook(const LinkKey& link) const;
  [[nodiscard]] bool has_outlook(const Booking& booking) const;
  [[nodiscard]] double tenant_slack(const LinkKey& link) const;

  WEIR_FIELDS(nodes_, links_, outlooks_)
  /// After a load, for the bookings that are there.
  void add_tenants(const ClusterLedger& ledger);

 private:
  absl::flat_hash_map<NodeId, NodeReadings> nodes_;
  absl::flat_hash_map<LinkKey, LinkReading> links_;
  absl::flat_hash_map<LinkKey, LinkOutlook> outlooks_;
  absl::flat_hash_map<BookingId, double> slack_of_;
  absl::flat_hash_map<LinkKey, std::multiset<double>> slacks_on_;
};

}  // namespace weir
