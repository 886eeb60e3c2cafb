// Plans room for an order that has missed. It changes nothing, and proposes only what is enough.
#pragma once

#include <optional>

#include "core/cluster/order.hpp"
#include "core/cluster/state.hpp"

namespace weir {

struct Petition {
  Context context;
  Order order;            // With its rights.
  bool may_wait = false;  // For tasks to end by themselves.
  /// Keep to the nodes of the job's hold if they will still do.
  bool keep = false;
  bool may_move = false;  // Other tasks, by migrations.
  /// A migration can take long, so a reservation, which is promised a time, rather evicts.
  bool evicts_first = false;

  /// Higher is better: moving, evicting now, evicting once the victims are old enough, waiting.
  [[nodiscard]] int rank(HoldKind kind) const {
    return kind == HoldKind::moving && evicts_first ? 1 : 2 * static_cast<int>(kind);
  }
};

struct Planned {
  std::optional<Proposal> proposal;
  bool moves_later = false;  // Moves that are ruled out now might do.
};

/// The plan of the highest rank. It leaves `review` and `message` to the fleet.
Planned plan_room(ClusterState& state, const Petition& petition);

}  // namespace weir
