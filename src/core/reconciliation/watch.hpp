// Follows the silence of the nodes that send reports, and holds back when too many are silent.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "core/reconciliation/attention.hpp"

namespace weir {

/// Liveness and the hold belong to the ledger, and change by `apply`. The times are estimates.
class Watch {
 public:
  void enter(const Tick& tick);
  void hear(const std::string& node);
  void apply(const Effect& effect);

  /// The next LivenessSet or HoldSet that is due. Apply it before asking again.
  [[nodiscard]] std::optional<Change> next_change(const ReconciliationPolicy& policy) const;
  void add_wakeup(const ReconciliationPolicy& policy, Wakeup& wakeup) const;

  [[nodiscard]] EngineTime now() const { return attention_.now(); }
  [[nodiscard]] std::string describe() const;

  WEIR_FIELDS(attention_, nodes_, holding_, hold_ended_)
  void reindex();

 private:
  struct Entry {
    EngineTime heard;
    Liveness liveness = Liveness::alive;

    WEIR_FIELDS(heard, liveness)
  };
  /// The longest silent first.
  using Line = std::set<std::pair<EngineTime, std::string>>;

  /// With no `entry`, forgets the node.
  void put(const std::string& node, std::optional<Entry> entry);
  /// Null for a lost node, which waits for nothing.
  Line* line_of(Liveness liveness);
  [[nodiscard]] Entry entry_of(const std::string& node) const;

  // Each is `EngineTime::max()` where nothing is to come.
  [[nodiscard]] EngineTime next_suspicion(const ReconciliationPolicy& policy) const;
  [[nodiscard]] EngineTime next_loss(const ReconciliationPolicy& policy) const;
  [[nodiscard]] std::optional<HoldSet> hold_change(const ReconciliationPolicy& policy) const;

  Attention attention_;
  absl::flat_hash_map<std::string, Entry> nodes_;
  bool holding_ = false;
  EngineTime hold_ended_;

  // Indexes of `nodes_`.
  Line speaking_;
  Line suspects_;

  /// Of the tick in progress: nodes that have reported, and are still suspect or lost.
  std::set<std::string> woken_;
};

}  // namespace weir
