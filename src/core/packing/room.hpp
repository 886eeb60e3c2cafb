// What is left of a node, as packing sees it.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string>

#include "core/model/prices.hpp"

namespace weir {

/// A node's cards of one kind and model.
struct Bank {
  CardKind kind = CardKind::gpu;
  const std::string* model = nullptr;
  std::size_t cards = 0;
  std::size_t whole = 0;                        // Those that are usable, and have no tenant.
  absl::InlinedVector<std::int16_t, 8> shares;  // What the others have left, where they have any.

  /// What is free on the cards that have at least so much.
  [[nodiscard]] Milli free(Milli least = {}) const {
    Milli sum = whole_card * static_cast<std::int64_t>(whole);
    for (const std::int16_t share : shares) {
      sum.count += share >= least.count ? share : 0;
    }
    return sum;
  }
};

/// The bandwidth of a node that has no link of its own.
inline constexpr std::int64_t unmetered = std::int64_t{1} << 62U;

struct Room {
  HostAmounts host;
  absl::InlinedVector<Bank, 1> banks;
};

/// What a task takes of a room.
struct Bite {
  HostAmounts host;
  std::size_t bank = 0;
  std::size_t whole = 0;  // Free cards that it takes or opens.
  Milli from;             // What the card that it joins has left, if it joins one.
  Milli left;             // What it leaves of the card that it opens or joins.
};

/// Nodes in one state.
struct Rooms {
  Room free;
  HostAmounts total;
  std::int64_t nodes = 0;
};

}  // namespace weir
