// What the fleet asks of a cluster, and what the cluster answers.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/cluster/allocator.hpp"
#include "core/cluster/image.hpp"
#include "core/cluster/losses.hpp"
#include "core/lending/lender.hpp"
#include "core/model/tick.hpp"
#include "core/packing/mix.hpp"
#include "core/preemption/planner.hpp"
#include "core/reconciliation/finding.hpp"

namespace weir {

/// Apply these effects, then take in these samples.
struct ClusterUpdate {
  Context context;
  std::vector<Effect> effects;
  std::vector<const Event*> samples;  // And reports. Owned by the tick.
  /// A restore finds what was decided in the journal, and must not work them out again.
  bool restoring = false;
  /// Then look for tasks to move. Set in one update a tick.
  bool review = false;
  /// Then review the loans. Set in one update a tick, and never in a restore.
  bool lend = false;
  /// With that: look at every node, under the leases and the rules.
  bool anew = false;
  /// New jobs whose task is to be booked where it runs, on a node of this cluster.
  std::vector<std::shared_ptr<const JobSpec>> adopted;
};

/// Place these orders, first to last.
struct Grant {
  Context context;
  std::vector<Order> orders;
  bool bid_only = false;           // Say how well each order would fare, and book nothing.
  std::shared_ptr<const Mix> mix;  // Owned by the fleet, which waits for the answer.
  std::int64_t fleet_nodes = 0;
};

/// Lay the state open.
struct Inspect {};

/// Answer with where the state is.
struct ViewState {};

/// The first request to a cluster, which takes this state and begins with it.
struct LoadImage {
  Context context;
  std::shared_ptr<ClusterImage> image;
};

using ClusterRequest = std::variant<ClusterUpdate, Grant, Petition, Inspect, ViewState, LoadImage>;

using NodeReports = std::vector<std::pair<NodeId, NodeReport>>;

struct NodeNews {
  std::map<std::string, NodeReports> by_cluster;
};

struct ClusterReply {
  std::vector<Effect> effects;  // Health, marks on tasks, migrations that begin, and strays.
  std::vector<Loss> losses;
  std::vector<Finding> findings;
  /// What has grown in this tick, and has not been taken again.
  Reliefs reliefs;
  Wakeup wakeup;
  ClusterAlarm lending_wakeup;
  std::vector<OrderResult> results;  // One an order, up to the first that misses and plans.
  Planned planned;
  std::optional<Amounts> supply;  // Where it has changed.
  NodeReports reports;            // Those that had readings.
  Inspection inspection;
  ClusterParts<Viewed> view;
};

}  // namespace weir
