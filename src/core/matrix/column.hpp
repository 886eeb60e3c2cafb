// One column of the capacity matrix: a class's cells for groups of like nodes, kept in rank.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "core/placement/refusal.hpp"

namespace weir {

/// Nodes are numbered from 1 as they register.
using NodeId = std::uint32_t;

/// Names a group in every column. It is reused once the group is empty.
using Slot = std::uint32_t;

struct Cell {
  double value = 0;         // The utility; or, with an obstacle, the refusal's closeness.
  NodeId leader = 0;        // The group's first node.
  std::uint32_t nodes = 0;  // None where there is no cell.
  std::optional<Obstacle> obstacle;
  std::uint32_t seat = leader;  // The leader's place in the order that breaks ties.

  bool operator==(const Cell&) const = default;

  /// Offers before refusals, then the better, then the earlier seat.
  [[nodiscard]] bool outranks(const Cell& other) const;
};

/// A group without a cell takes four bytes.
class Column {
 public:
  /// Takes time in proportion to the number of cells.
  void assign(const std::vector<std::pair<Slot, Cell>>& cells);
  /// Takes logarithmic time, unless the column has to grow.
  void set(Slot slot, const Cell& cell);

  [[nodiscard]] Cell at(Slot slot) const {
    return slot < place_of_.size() && place_of_[slot] != nowhere ? cells_[place_of_[slot]] : Cell{};
  }
  /// Its memory, in cells.
  [[nodiscard]] std::size_t size() const { return std::max(cells_.size(), place_of_.size() / 8); }
  /// Visits the groups that can take the class, best first, until `visit` returns false.
  void walk_offers(const std::function<bool(Slot)>& visit) const;
  [[nodiscard]] std::optional<Slot> nearest_refusal() const;
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  /// An index into `cells_`.
  using Place = std::uint32_t;
  /// A knock-out tournament: leaves from `cells_.size()` on, and the winner at index 1.
  using Ranking = std::vector<Place>;
  static constexpr Place nowhere = std::numeric_limits<Place>::max();

  /// Makes room for so many cells, and ranks those that there are.
  void rebuild(std::size_t size);
  Place& place_of(Slot slot);
  [[nodiscard]] Place winner(Place one, Place other) const;
  void enter(Ranking& ranking, Place place, bool present);
  void count(const Cell& cell, std::int64_t sign);

  std::vector<Cell> cells_;  // A power of two of them.
  std::vector<Slot> slots_;  // Of the cells.
  std::vector<Place> place_of_;
  std::vector<Place> vacant_;
  Ranking offers_;
  Ranking refusals_;
  Tally tally_{};
};

}  // namespace weir
