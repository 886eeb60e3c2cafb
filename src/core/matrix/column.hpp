// One column of the capacity matrix: a class's cell for each group of like nodes, kept in rank.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "core/placement/refusal.hpp"

namespace weir {

/// Nodes are numbered from 1 as they register. Between equal offers the lowest number wins.
using NodeId = std::uint32_t;
/// A group's place in every column. It is reused once the group is empty.
using Slot = std::uint32_t;

struct Cell {
  double value = 0;         // The utility; or, with an obstacle, the refusal's closeness.
  NodeId leader = 0;        // The group's first node.
  std::uint32_t nodes = 0;  // None in an unused slot.
  std::optional<Obstacle> obstacle;

  bool operator==(const Cell&) const = default;

  /// Offers before refusals, then the better, then the earlier node.
  [[nodiscard]] bool outranks(const Cell& other) const;
};

class Column {
 public:
  /// Takes time in proportion to the number of cells.
  void assign(std::vector<Cell> cells);
  /// Takes logarithmic time, unless the column has to grow.
  void set(Slot slot, const Cell& cell);
  [[nodiscard]] Cell at(Slot slot) const { return slot < cells_.size() ? cells_[slot] : Cell{}; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }

  /// Visits the groups that can take the class, best first, until `visit` returns false.
  void walk_offers(const std::function<bool(Slot)>& visit) const;
  [[nodiscard]] std::optional<Slot> nearest_refusal() const;
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  /// A knock-out tournament: leaves from `cells_.size()` on, and the winner at index 1.
  using Ranking = std::vector<Slot>;
  static constexpr Slot nobody = std::numeric_limits<Slot>::max();

  [[nodiscard]] Slot winner(Slot one, Slot other) const;
  void enter(Ranking& ranking, Slot slot, bool present);
  void count(const Cell& cell, std::int64_t sign);

  std::vector<Cell> cells_;  // A power of two of them.
  Ranking offers_;
  Ranking refusals_;
  Tally tally_{};
};

}  // namespace weir
