// The nodes that may be rented when work cannot wait, and those that are.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include "core/model/amounts.hpp"
#include "core/model/constraints.hpp"
#include "core/model/fields.hpp"
#include "core/model/units.hpp"

namespace weir {

/// A provider gives each node this label, with the request as its value.
inline const std::string request_label = "weir/request";

struct NodeTemplate {
  std::string cluster;
  Labels labels;
  Units resources;    // Accelerators are whole, and `gpu_memory` is that of each GPU.
  std::string model;  // Of its accelerators.
  bool operator==(const NodeTemplate&) const = default;
};

struct OverflowGroup {
  std::string name;
  NodeTemplate node;
  std::int64_t max_nodes = 1;
  double price = 0;                            // Of one node for an hour.
  std::optional<double> budget;                // For any 24 hours.
  Duration startup = std::chrono::minutes{5};  // From the request until the node is registered.
  Duration idle = std::chrono::minutes{10};    // An empty node is kept for so long.
  bool operator==(const OverflowGroup&) const = default;
};

enum class RentalPhase : std::uint8_t {
  requested,
  running,
  draining,  // Its budget is running out.
  returned,  // It has been given back, and is still registered.
  unwanted,  // It has registered after its request had ended.
  gone,      // The provider has taken it away unasked.
  ended
};
std::string_view to_text(RentalPhase phase);

struct Rental {
  std::string request;  // "cloud-7".
  std::string group;
  RentalPhase phase = RentalPhase::requested;
  std::string node;  // Once it has registered.
  // The time that counts against the budget.
  WallTime since;
  WallTime until;
  double price = 0;
  bool operator==(const Rental&) const = default;
  WEIR_FIELDS(request, group, phase, node, since, until, price)
};

}  // namespace weir
