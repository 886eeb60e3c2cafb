// The state of a cluster actor: it alone books the cluster's nodes and links.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/cluster/messages.hpp"
#include "core/cluster/own_load.hpp"

namespace weir {

/// What one node is to do in an update: first take each description, then the observations.
struct NodeWork {
  NodeId node = 0;
  std::vector<std::shared_ptr<const NodeSpec>> descriptions;
  std::vector<NodeObservation> observations;
  bool removed = false;
};

class Cluster {
 public:
  explicit Cluster(std::string name);

  /// The first half of an update. Returns the work for the nodes, each node once.
  std::vector<NodeWork> begin_update(ClusterUpdate update);
  /// Takes a node's answer to its work. Call it in the order of the work.
  void absorb(NodeId node, const NodeReport& report);
  ClusterReply end_update();

  ClusterReply place(const Grant& grant);
  ClusterReply inspect();

 private:
  void enter(Context context);
  NodeWork& work_for(NodeId node);

  void apply(const Effect& effect);
  void set_node(const Effect& effect, const std::shared_ptr<const NodeSpec>& spec);
  void remove_node(const Effect& effect, const NodeAccount& node);
  void change_part(const Effect& effect, const LinkKey& part);
  void forget_readings(const LinkKey& link);
  void retire(const Booking& booking);
  void note_losses(std::vector<Loss> losses);

  void route(const Event& event);
  void observe_shared_link(const LinkSample& sample, WallTime at);
  void set_health(HealthSet health);

  OrderResult fill(const Order& order, bool bid_only);
  ClusterReply take_reply();

  std::string name_;
  Context context_;
  ClusterLedger ledger_;
  Readings readings_;
  Freshness freshness_;
  OwnLoad own_load_;
  std::map<std::string, LinkEstimator> shared_links_;
  Dirty dirty_;
  Allocator allocator_;

  // Of the request in progress.
  bool restoring_ = false;
  std::vector<NodeWork> work_;
  absl::flat_hash_map<NodeId, std::size_t> work_index_;
  ClusterReply reply_;
};

}  // namespace weir
