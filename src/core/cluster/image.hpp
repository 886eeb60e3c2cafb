// All that a cluster, its nodes and their cards keep from one tick to the next.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/cluster/freshness.hpp"
#include "core/cluster/own_load.hpp"
#include "core/cluster/readings.hpp"
#include "core/lending/owner_use.hpp"
#include "core/reconciliation/roll_call.hpp"

namespace weir {

/// What the correction pass is keeping an eye on.
struct Cases {
  struct Case {
    EngineTime since;
    /// None where the trouble is over, but the task is marked as stuck.
    std::optional<LinkKey> link;

    WEIR_FIELDS(since, link)
  };

  std::map<BookingId, Case> troubled;
  std::set<NodeId> draining;
  std::optional<EngineTime> last_pass;

  WEIR_FIELDS(troubled, draining, last_pass)
};

/// A cluster's estimates, which samples change and effects do not decide.
struct ClusterEstimates {
  Readings readings;
  Freshness freshness;
  OwnLoad own_load;
  std::map<std::string, LinkEstimator> shared_links;
  Dirty dirty;
  Cases cases;
  RollCall roll_call;

  std::map<NodeId, OwnerUse> owners;  // Of the nodes that a lease selects.
  WEIR_FIELDS(readings, freshness, own_load, shared_links, dirty, cases, roll_call, owners)
};

// An image owns its parts. A view has the same parts, but points to those that the actors hold.
template <typename Part>
using Owned = Part;
template <typename Part>
using Viewed = const Part*;

template <template <typename> typename Held>
struct NodeParts {
  Held<Node> node;
  std::vector<Held<Card>> cards;

  WEIR_FIELDS(node, cards)
};
using NodeImage = NodeParts<Owned>;

template <template <typename> typename Held>
struct ClusterParts {
  Held<ClusterLedger> ledger;
  Held<ClusterEstimates> estimates;
  std::map<NodeId, NodeParts<Held>> nodes;

  WEIR_FIELDS(ledger, estimates, nodes)
};
using ClusterImage = ClusterParts<Owned>;

}  // namespace weir
