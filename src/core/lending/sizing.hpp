// The size of a virtual node, from its lease and from its owner's use.
#pragma once

#include <string>
#include "core/cluster/state.hpp"

namespace weir {

struct Sizing {
  Loan loan;  // With no reclaim.
  /// What borrowers may keep. It goes by the owner's present use, and so lies above the size: what
  /// is only forecast stops new work, and evicts none.
  Units limit;
  Units free;      // What they could hold before the owner had nothing left.
  Units unbooked;  // What the owner's bookings leave, of each resource that they take.
  std::string complaint;
  bool calm = true;  // The owner has not suffered for the lease's grace.
};

/// `owner` is null for a node that was never sampled.
Sizing size_loan(const ClusterState& state, const NodeAccount& node,
                 const LeaseCalendar::Entry& governing, const OwnerUse* owner);

/// All that the node has, in the units of Amounts.
Units capacity_of(const NodeSpec& node);

}  // namespace weir
