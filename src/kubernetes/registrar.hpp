// Keeps the ledger's nodes as the cluster has them.
#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <string>

#include "codec/kubernetes_settings.hpp"
#include "kubernetes/books.hpp"
#include "kubernetes/node.hpp"
#include "kubernetes/outbox.hpp"

namespace weir::kubernetes {

/// Here a node goes by its name in Kubernetes, unless it says otherwise.
class Registrar {
 public:
  Registrar(const KubernetesCluster& settings, Store& store, const Books& books, Outbox& outbox);

  /// Sends what has changed.
  void describe(const Names& nodes, WallTime now);
  /// After the ledger's node of this name in Weir has changed, perhaps by another's event.
  void check(const std::string& name);
  void refuse(const std::string& node, const Reject& reject);
  /// An annotation's traffic is a reading like any other, and would turn stale.
  void repeat_traffic();

  /// As it is registered, or is about to be. Null for one that is not.
  [[nodiscard]] const NodeSpec* find(const std::string& node) const;
  /// By its name in Weir.
  [[nodiscard]] const NodeSpec* find_named(const std::string& name) const;
  /// Whether the last `describe` has sent it.
  [[nodiscard]] bool is_changing(const std::string& node) const { return sent_.contains(node); }

 private:
  [[nodiscard]] std::string name_of(const std::string& node) const;
  [[nodiscard]] bool is_registered(const NodeSpec& wanted) const;
  void set(const std::string& node, NodeDescription described);
  void remove(const std::string& node);
  void complain(const std::string& node, const std::string& fault, WallTime now);

  const KubernetesCluster& settings_;
  Store& store_;
  const Books& books_;
  Outbox& outbox_;
  absl::node_hash_map<std::string, std::shared_ptr<const NodeSpec>> wanted_;
  absl::node_hash_map<std::string, std::string> nodes_;  // By their names in Weir.
  Names qualified_;  // Another cluster has a node of the same name.
  std::map<std::string, Sample> traffic_;
  std::map<std::string, std::string> faults_;
  Names sent_;
};

}  // namespace weir::kubernetes
