// Why a task found no place, gathered over nodes and clusters.
#pragma once

#include <cstdint>
#include <string>

#include "core/placement/refusal.hpp"

namespace weir {

/// The node that came nearest, and what stopped the others.
struct Miss {
  Obstacle obstacle = Obstacle::labels;
  double closeness = 0;
  std::string need;     // "needs 3 gpu on one node"
  std::string nearest;  // "has 2 free"; empty where the nodes have nothing of the kind.
  Tally tally{};
  std::int32_t gang_wanted = 1;  // Tasks that must be placed together.
  std::int32_t gang_fitted = 0;
  std::int64_t gang_ceiling = 0;  // How many would fit with nothing else there, up to those wanted.
  std::string gang_domain;        // The label of which they must have one value, if any.

  /// Where set, there is room, but the task may not take it: "may run only 2 tasks on a node".
  std::string bar;
  Reliefs bar_reliefs;
  std::string aside;  // Ends the message.

  /// Joins the miss of another cluster to this one.
  void merge(const Miss& other);
  [[nodiscard]] Reliefs reliefs() const;
  [[nodiscard]] JobStatus status() const;
  [[nodiscard]] bool never_fits() const { return gang_ceiling > 0 && gang_ceiling < gang_wanted; }
  [[nodiscard]] bool says_nothing() const { return need.empty() && bar.empty() && !never_fits(); }
  /// Whether the end of other tasks could cure it.
  [[nodiscard]] bool for_want_of_room() const;
};

/// "1 node", "3 nodes".
std::string count_of(std::int64_t count, std::string_view noun);

}  // namespace weir
