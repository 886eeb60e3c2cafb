// The shapes of the tasks that arrive, and the prices that a cluster has learnt for them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/fields.hpp"
#include "core/model/resources.hpp"
#include "core/model/units.hpp"

namespace weir {

/// The resources that are priced beside cards.
struct HostAmounts {
  Milli cpu;
  Bytes memory;
  BitsPerSecond bandwidth;

  auto operator<=>(const HostAmounts&) const = default;

  [[nodiscard]] HostAmounts operator-(const HostAmounts& other) const {
    return {cpu - other.cpu, memory - other.memory, bandwidth - other.bandwidth};
  }
  [[nodiscard]] bool covers(const HostAmounts& other) const {
    return cpu >= other.cpu && memory >= other.memory && bandwidth >= other.bandwidth;
  }

  WEIR_FIELDS(cpu, memory, bandwidth)
};

/// What packing looks at in a demand.
struct Shape {
  CardKind kind = CardKind::gpu;  // The first that it takes a share of.
  Milli cards;                    // Zero for a task that takes no share of any.
  HostAmounts host;
  std::vector<std::string> models;  // Sorted; empty allows any.

  auto operator<=>(const Shape&) const = default;

  WEIR_FIELDS(kind, cards, host, models)
};

struct PricedShape {
  Shape shape;
  double arrivals = 0;  // In tasks, the older ones counting for less. Above zero.
  double price = 0;     // Raises the logarithm of its weight.

  bool operator==(const PricedShape&) const = default;

  WEIR_FIELDS(shape, arrivals, price)
};

/// All that a learning policy knows in one cluster.
struct PriceList {
  std::vector<PricedShape> shapes;  // Sorted by shape.
  HostAmounts per_card;             // What the median node has. Prices are in these units.
  std::int64_t seen = 0;            // How many tasks had arrived at the shard.
  std::string policy;               // That it was made for.
  double turnover = 0;              // The part of all tasks placed in the cluster that have left.

  bool operator==(const PriceList&) const = default;

  WEIR_FIELDS(shapes, per_card, seen, policy, turnover)
};

}  // namespace weir
