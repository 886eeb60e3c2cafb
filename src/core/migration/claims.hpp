// Keeps freed bandwidth for running tasks in trouble, ahead of new work that is no more urgent.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/cluster/state.hpp"

namespace weir {

struct Claimant {
  BookingId booking = 0;
  LinkKey link;  // The one that it has to leave.
};

/// In a full fleet, waiting work would take each bit of room before there was enough for a move.
/// So for the length of a grant, each claimant holds its bandwidth on the emptiest links that it
/// could go to, whether or not that much is free there yet.
class Claims {
 public:
  /// `claimants` are in falling order of priority.
  Claims(ClusterState& state, std::vector<Claimant> claimants);
  ~Claims();
  Claims(const Claims&) = delete;
  Claims& operator=(const Claims&) = delete;

  /// Call before placing a job, in falling order of priority.
  void hold_against(std::int32_t priority);

 private:
  void hold(const Claimant& claimant);

  ClusterState& state_;
  std::vector<Claimant> claimants_;
  std::size_t held_ = 0;
};

}  // namespace weir
