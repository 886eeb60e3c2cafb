// A link's loss, from its counts of packets and drops.
#pragma once

#include "core/model/units.hpp"

namespace weir {

inline double loss_of(double passed, double dropped) {
  return dropped > 0 ? dropped / (passed + dropped) : 0;
}

/// Linux counts a frame of a protocol that it does not know as dropped on receipt. On an idle link
/// those are most of the frames, and no sign of congestion.
inline bool counts_receive_drops(double received_bits_per_second, BitsPerSecond rate) {
  constexpr double least_load = 0.01;
  return received_bits_per_second > least_load * rate.real();
}

}  // namespace weir
