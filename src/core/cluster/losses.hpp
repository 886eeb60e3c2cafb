// Finds the bookings that a change to the fleet has left without ground.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cluster/ledger.hpp"
#include "core/model/policy.hpp"

namespace weir {

struct Loss {
  JobKey job;
  AttemptId attempt;
  /// None where the node itself is gone, so that nobody could ack a `release`.
  std::optional<ReleaseCause> cause;
  std::string message;
  Duration grace{};  // As in the `release`, unless its cause has one by the policy.
};

// Where capacity has shrunk, higher priorities stay, and among equals the older bookings. The
// source of an unanswered CUTOVER is left until the answer shows whether the task is still there.

/// Covers the node, its cards, its own links and the rules.
std::vector<Loss> losses_on(const ClusterLedger& ledger, const NodeAccount& node,
                            const Policy& policy);
std::vector<Loss> losses_on_shared_link(const ClusterLedger& ledger, const std::string& name);
/// Every booking of a node that is about to be "removed" or "lost", which is its `fate`.
std::vector<Loss> losses_with(const ClusterLedger& ledger, const NodeAccount& node,
                              std::string_view fate);

}  // namespace weir
