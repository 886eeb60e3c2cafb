// A class of request, unfolded into what it asks of each kind of card.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <algorithm>
#include <string>
#include "core/model/amounts.hpp"
#include "core/model/resources.hpp"

namespace weir {

/// `count` cards of one kind, each giving the amounts below.
struct CardAsk {
  CardKind kind = CardKind::gpu;
  std::size_t count = 1;
  Milli share;
  Bytes memory;
  std::int64_t queues = 0;
  bool by_model = false;  // Whether the request's model list applies.
  std::string tag;        // Empty for any card.

  [[nodiscard]] bool admits(const std::vector<std::string>& tags) const {
    return tag.empty() || std::ranges::binary_search(tags, tag);
  }
};

/// At most one a kind.
std::vector<CardAsk> asks_of(const Demand& demand);

struct Request {
  explicit Request(Demand from);

  Demand demand;
  std::vector<CardAsk> asks;
  Amounts borrows;  // What it counts for under a lease. Empty for the owner's work.
};

}  // namespace weir
