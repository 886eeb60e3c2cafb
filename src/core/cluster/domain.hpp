// The rack, or other domain, in which a job's tasks are to stay together.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/cluster/ledger.hpp"
#include "core/cluster/order.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// The nodes that may be used; null for all.
using Scope = const std::set<NodeId>*;

/// The job's own, or what a gang prefers by default. None for a job that has no such wish.
std::optional<Topology> topology_of(const JobSpec& job, const PlacementPolicy& policy);

/// The nodes of the domain in which the job's oldest task is; null if it has none in any.
Scope domain_in_use(const ClusterLedger& ledger, const JobKey& job, const std::string& label);

/// Sets of nodes with none in common, of which one has to take all of an order's tasks.
class Scopes {
 public:
  /// Those that a required topology leaves, and a gang's affinity to itself. With neither, there is
  /// one, of all nodes.
  Scopes(const ClusterLedger& ledger, const Order& order);
  Scopes(const Scopes&) = delete;
  Scopes& operator=(const Scopes&) = delete;

  /// Keeps to the domain of the job's other tasks or, if it has none, splits by the label's values.
  void keep_together(const std::string& label);

  [[nodiscard]] const std::vector<Scope>& all() const { return scopes_; }
  /// Of two or more, the one that has the node; null if none has. Only after the last split.
  [[nodiscard]] Scope with(const NodeAccount& node) const;
  /// With those that the homes of its tasks rule out.
  [[nodiscard]] const std::vector<Scope>& conceivable() const { return conceivable_; }
  /// "rack" or "node": the last thing that they were split by, if any.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void split(const std::string& label);
  /// Only those that have one of the nodes, unless none has.
  void keep_those_with(const std::set<NodeId>& nodes);

  const ClusterLedger& ledger_;
  const JobSpec& job_;
  std::vector<Scope> scopes_{nullptr};
  std::vector<Scope> conceivable_;
  std::list<std::set<NodeId>> made_;  // Those that the directory does not have.
  std::string name_;
  mutable absl::flat_hash_map<NodeId, Scope>
      scope_of_;  // Filled by the first `with` that needs it.
};

/// How many of the job's tasks one of the scopes could hold if it were empty. It may be too high,
/// but not too low, and the count stops at `enough`.
std::int64_t gang_ceiling(const ClusterLedger& ledger, const JobSpec& job, const Scopes& scopes,
                          std::int64_t enough);

}  // namespace weir
