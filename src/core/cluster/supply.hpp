// What a cluster's nodes have in all, for the pools to divide.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/cluster/ledger.hpp"
#include "core/model/amounts.hpp"

namespace weir {

/// Counts the nodes and cards that are healthy, and neither drained nor lost. A node's bandwidth is
/// that of the narrowest own link on each of its routes; a route with none counts its first shared
/// link, once for the cluster.
class Supply {
 public:
  /// With `sign` -1 before the node changes, and 1 afterwards.
  void count(const NodeAccount& node, std::int64_t sign);
  void note_link_change() { changed_ = true; }
  /// The total, if it may have changed since the last call.
  std::optional<Amounts> take_news(const ClusterLedger& ledger);

 private:
  Amounts nodes_;
  std::map<std::string, std::int64_t> shared_doors_;  // How many routes begin with each.
  bool changed_ = false;
};

}  // namespace weir
