// A few numbers by which most nodes that lack room are passed over without running the filters.
#pragma once

#include <array>
#include <cstdint>

#include "core/placement/node_view.hpp"
#include "core/placement/request.hpp"

namespace weir {

/// Of what a node has free, or of what a task needs. By default, that of no node at all.
struct Outline {
  Milli cpu{-1};
  Bytes memory;
  // For each kind of accelerator.
  std::array<std::int16_t, accelerator_kinds.size()> largest_share{};
  std::array<std::int16_t, accelerator_kinds.size()> whole_cards{};

  Outline() = default;
  explicit Outline(const NodeState& node);
  explicit Outline(const Request& request);

  /// False only where the filters would refuse, and for a cause that comes before the channel's.
  [[nodiscard]] bool covers(const Outline& need) const {
    bool enough = cpu >= need.cpu && memory >= need.memory;
    for (std::size_t kind = 0; enough && kind < accelerator_kinds.size(); ++kind) {
      enough = largest_share[kind] >= need.largest_share[kind] &&
               whole_cards[kind] >= need.whole_cards[kind];
    }
    return enough;
  }
  [[nodiscard]] bool has_whole_card() const { return whole_cards != Outline{}.whole_cards; }
};

}  // namespace weir
