// Puts refusals and placements into words, with their numbers.
#pragma once

#include <cstdint>
#include <string>

#include "core/placement/evaluator.hpp"
#include "core/placement/miss.hpp"

namespace weir {

/// A node in front of a request.
struct Encounter {
  const Evaluator& evaluator;
  const Request& request;
  const NodeView& node;
  const NodeSpec& spec;
};

/// As in Miss.
struct Phrases {
  std::string need;
  std::string nearest;
};

/// Leaves the tally empty.
Miss describe_refusal(const Encounter& encounter, const Refusal& refusal);

/// The headroom of the offer's tightest link; empty for an offer without a path.
std::string describe_offer(const Encounter& encounter, const Offer& offer);

/// For a placement that went round `nodes` with room but a poor channel, `miss` the nearest.
std::string describe_detour(const Miss& miss, std::int64_t nodes);

}  // namespace weir
