// Puts refusals and placements into words, with their numbers.
#pragma once

#include <cstdint>
#include <string>

#include "core/placement/evaluator.hpp"

namespace weir {

/// Why no node took a task: the node that came nearest, and what stopped the others.
struct Miss {
  Obstacle obstacle = Obstacle::labels;
  double closeness = 0;
  std::string need;     // "needs 3 gpu on one node"
  std::string nearest;  // "has 2 free"; empty where the nodes have nothing of the kind.
  Tally tally{};
  std::int32_t gang_wanted = 1;  // Tasks that must be placed together.
  std::int32_t gang_fitted = 0;

  /// Joins the miss of another cluster to this one.
  void merge(const Miss& other);
  [[nodiscard]] Reliefs reliefs() const;
  [[nodiscard]] JobStatus status() const;
};

/// A node in front of a request.
struct Encounter {
  const Evaluator& evaluator;
  const Request& request;
  const NodeView& node;
  const NodeSpec& spec;
};

/// Leaves the tally empty.
Miss describe_refusal(const Encounter& encounter, const Refusal& refusal);

/// The headroom of the offer's tightest link; empty for an offer without a path.
std::string describe_offer(const Encounter& encounter, const Offer& offer);

/// For a placement that went round `nodes` with room but a poor channel, `miss` the nearest.
std::string describe_detour(const Miss& miss, std::int64_t nodes);

}  // namespace weir
