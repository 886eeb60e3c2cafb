// The measure of Fragmentation Gradient Descent (Weng et al., USENIX ATC '23), a baseline.
#pragma once

#include "core/packing/mix.hpp"
#include "core/packing/room.hpp"

namespace weir {

/// The commonest shapes, which make up 95% of the arrivals, with `arrivals` as a part of theirs. As
/// in the paper, shapes differ only in cards, models and CPU.
PriceList typical_shapes(const Mix& mix);

/// The free cards that a task drawn from `typical` could not use, once the bite is taken.
double fragmentation(const PriceList& typical, const Room& room, const Bite& bite);

}  // namespace weir
