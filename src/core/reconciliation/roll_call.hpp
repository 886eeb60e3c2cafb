// Compares the tasks that nodes list with a cluster's bookings.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/cluster/ledger.hpp"
#include "core/model/tick.hpp"
#include "core/reconciliation/finding.hpp"

namespace weir {

/// A report races with commands and acks, so one alone proves nothing. A difference counts once
/// every list has shown it for the grace, the last of them made after it was first seen.
/// All of this is an estimate: a restore hears the same reports, and drops the conclusions.
class RollCall {
 public:
  /// Further strays of a node wait until some of these have gone.
  static constexpr std::size_t strays_per_node = 256;

  struct Conclusions {
    std::vector<Finding> findings;
    std::vector<std::pair<JobKey, Change>> changes;
  };

  void hear(const ClusterLedger& ledger, const NodeAccount& node, const Event& event,
            const Context& context);
  /// For the nodes that were heard since the last call.
  Conclusions conclude(const ClusterLedger& ledger, const Context& context);

  /// For a node that is about to be lost. Its executor may be all that still works, so each of
  /// its attempts gets a `release`.
  void give_up(const ClusterLedger& ledger, const NodeAccount& node);
  /// For the target of a migration, which may have come and gone before the next list is heard.
  void expect(const Booking& target);
  void forget(NodeId node) { rolls_.erase(node); }

  WEIR_FIELDS(rolls_)

 private:
  struct Since {
    EngineTime attention;
    WallTime wall;

    WEIR_FIELDS(attention, wall)
  };

  /// An attempt that is booked and not listed as it should be, or listed and not booked.
  struct Doubt {
    BookingId booking = 0;  // 0 for a stray.
    bool listed = false;
    Since since;                // Or since the last `release` of a stray.
    std::int32_t releases = 0;  // Of a stray.
    /// The list that first lacks a task may be from before its start. Only a later one shows that
    /// it has ended, and its `finish` has the grace from then on.
    bool gone = false;

    WEIR_FIELDS(booking, listed, since, releases, gone)
  };
  using Doubts = std::map<std::pair<JobKey, AttemptId>, Doubt>;

  struct Roll {
    WallTime made;  // Of the latest list.
    Doubts doubts;
    std::optional<Since> empty;  // Since when a returning node has listed nothing that runs.

    [[nodiscard]] bool lasted(Since since, Duration time, const Context& context) const;

    WEIR_FIELDS(made, doubts, empty)
  };

  class Comparison;

  void judge(const NodeAccount& node, Roll& roll, const Context& context);

  absl::flat_hash_map<NodeId, Roll> rolls_;

  // Of the request in progress.
  std::set<NodeId> heard_;
  Conclusions conclusions_;
};

}  // namespace weir
