// Tunes a cluster's prices, until its expected intake of each shape is in proportion to arrivals.
#pragma once

#include <span>

#include "core/packing/mix.hpp"
#include "core/packing/room.hpp"

namespace weir {

/// `fleet` is the cluster's nodes, in an order that does not depend on its past.
PriceList refit(const PriceList& last, const Mix& mix, std::span<const Rooms> fleet, int rounds);

}  // namespace weir
