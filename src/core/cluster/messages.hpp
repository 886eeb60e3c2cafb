// What the fleet asks of a cluster, and what the cluster answers.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/cluster/allocator.hpp"
#include "core/cluster/losses.hpp"
#include "core/model/tick.hpp"

namespace weir {

/// Apply these effects, then take in these samples.
struct ClusterUpdate {
  Context context;
  std::vector<Effect> effects;
  std::vector<const Event*> samples;  // Owned by the tick.
  /// A restore finds health and losses in the journal, and must not work them out again.
  bool restoring = false;
};

/// Waiting tasks of one job.
struct Order {
  std::shared_ptr<const JobSpec> job;
  std::vector<AttemptId> attempts;
  std::int32_t together = 1;  // Place none unless at least this many fit.
  std::vector<std::string> avoid;
};

/// Place these orders, first to last.
struct Grant {
  Context context;
  std::vector<Order> orders;
  bool bid_only = false;  // Say how well each order would fare, and book nothing.
};

struct OrderResult {
  std::vector<Effect> placed;  // For the order's first attempts.
  std::optional<Merit> merit;  // Of the first place, if there is one.
  std::optional<Miss> miss;    // Why the next attempt found none.
};

/// Lay the state open.
struct Inspect {};

using ClusterRequest = std::variant<ClusterUpdate, Grant, Inspect>;

struct ClusterReply {
  std::vector<Effect> effects;  // Changes of health.
  std::vector<Loss> losses;
  Reliefs reliefs;
  std::optional<EngineTime> next_stale;
  std::vector<OrderResult> results;  // One an order.
  Inspection inspection;
};

}  // namespace weir
