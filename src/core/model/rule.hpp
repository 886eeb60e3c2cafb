// Hard rules, and all that the policy adds to the demand of a job.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "core/model/constraints.hpp"
#include "core/model/units.hpp"

namespace weir {

struct HardRule {
  std::string name;
  // It binds the jobs within this pool that have these labels.
  std::string pool = "/";
  Labels labels;
  std::vector<LabelExpression> nodes;  // Each is `in` or `not_in`. Sorted.
  std::vector<std::string> models;     // Of accelerators. Sorted; empty permits any.
  /// The jobs within these pools that the rule does not bind are kept apart from those that it
  /// does.
  std::vector<std::string> apart_from;
  bool apart_on_cards = false;  // They may then share a node.
  bool operator==(const HardRule&) const = default;
};

/// One side of a rule that keeps tenants apart.
struct Camp {
  std::uint16_t rule = 0;  // Into the policy's rules.
  bool bound = false;
  auto operator<=>(const Camp&) const = default;
  [[nodiscard]] Camp rival() const { return {rule, !bound}; }
};

/// What a job is to a cluster that has a lease.
enum class LeaseRole : std::uint8_t {
  owner,
  borrower,
  excluded  // Batch work that could not be evicted.
};

/// They follow from the job, the policy and the time, and are never stored.
struct Conditions {
  std::vector<std::uint16_t> rules;  // Those that limit its nodes or its cards.
  std::vector<Camp> camps;           // Sorted.
  LeaseRole role = LeaseRole::owner;
  std::optional<WallTime> outlasts;  // The latest change of a window that it would run past.
  bool shuns_rentals = false;        // It is in no hurry, so overflow nodes are not for it.
  auto operator<=>(const Conditions&) const = default;
};

}  // namespace weir
