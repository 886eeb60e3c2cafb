// Keeps a leased cluster's virtual nodes up to date.
#pragma once

#include <optional>
#include <set>
#include <vector>
#include "core/cluster/losses.hpp"
#include "core/cluster/state.hpp"
#include "core/lending/reclaimer.hpp"
#include "core/model/agenda.hpp"

namespace weir {

/// When a cluster has to be woken, on each clock.
struct ClusterAlarm {
  std::optional<EngineTime> engine;
  std::optional<EngineTime> metrics;
  std::optional<WallTime> wall;
};

/// A review costs the nodes that have changed or whose time has come. Nothing here is stored: the
/// first review after a restore or a snapshot looks at every node.
class Lender {
 public:
  explicit Lender(ClusterState& state) : state_(state) {}

  /// Takes a sample of a node, in a leased cluster.
  void observe(const NodeAccount& node, const Sample& sample, WallTime at);
  /// For a node that has changed, or whose bookings have.
  void watch(NodeId node);
  /// Sets the loans and the throttles, and returns the nodes that have to be cleared in this
  /// update.
  [[nodiscard]] std::vector<Reclaimer> review(bool all, std::vector<Effect>& effects,
                                              std::vector<Loss>& losses);
  [[nodiscard]] ClusterAlarm wakeup() const;

 private:
  [[nodiscard]] const LeaseCalendar::Entry* lease_of(const NodeAccount& node) const;
  /// Returns whether it is being reclaimed.
  bool review(const NodeAccount& node, Reclaimer& reclaimer);

  ClusterState& state_;
  std::set<NodeId> due_;
  Agenda<NodeId, EngineTime> on_engine_;
  Agenda<NodeId, EngineTime> on_metrics_;
  std::optional<WallTime> next_change_;  // Of a window.
};

}  // namespace weir
