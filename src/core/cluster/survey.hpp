// Every node's verdict on one task, with the figures behind it: what `weir explain` shows.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/channel/link_estimator.hpp"
#include "core/placement/explanation.hpp"

namespace weir {

/// How good a place is. Higher is better.
struct Merit {
  /// 0, or negative for a node that has a taint which the job would rather avoid; lower for one
  /// that has refused the job, and the more recently, the lower.
  std::int32_t standing = 0;
  double utility = 0;

  auto operator<=>(const Merit&) const = default;
};

/// How well a cluster would take an order. Higher is better.
struct Bid {
  std::int32_t standing = 0;  // The worst among the tasks that must go together.
  // For a job that cannot go on in another cluster: how many of its tasks fit.
  std::size_t welcome = 0;  // On nodes that it has nothing against.
  std::size_t room = 0;
  double utility = 0;  // Of the first place.

  auto operator<=>(const Bid&) const = default;
};

struct LinkSeen {
  LinkName name;
  LinkState state;
  std::optional<Duration> age;  // Of its last sample, if it has had one.
};

/// What was known of one node, and of the cards and links of it that mattered.
struct NodeSeen {
  std::string name;
  std::string cluster;
  HostResources free;
  Milli foreign_cpu;
  Bytes foreign_memory;
  std::vector<std::pair<std::string, CardRow>> cards;
  std::vector<LinkSeen> links;
};

struct Survey {
  struct Fit {
    NodeSeen node;
    Placement placement;
    Merit merit;
    double score = 0;  // By which the nodes of a cluster are ranked: the sum of the ratings.
    std::vector<Rating> ratings;
  };
  struct Refused {
    std::int64_t nodes = 0;
    NodeSeen node;  // The one that came nearest.
    Miss miss;
  };

  Demand demand;
  std::vector<Fit> fits;  // The best first.
  std::map<Obstacle, Refused> refused;
  std::int64_t barred = 0;  // Nodes with room that a constraint, or a rule of migration, closes.
  std::optional<Bid> bid;   // Of the first fit's cluster.
  /// Of a gang that does not fit: how many of its tasks did, and count as booked here.
  std::int32_t gang_fitted = 0;
  /// Of a move: what was measured on each link that the task is on.
  std::vector<std::pair<std::string, LinkOutlook>> source_links;

  /// Joins the survey of another cluster to this one, which wins a tie.
  void merge(Survey other);
  /// Counts these nodes, and keeps the nearest.
  void refuse(Refused more);
  [[nodiscard]] std::int64_t nodes() const;
};

}  // namespace weir
