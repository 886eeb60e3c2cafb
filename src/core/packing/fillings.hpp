// The weighted number of ways to fill cards of one model, in each lane of one grid of prices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/packing/price_grid.hpp"

namespace weir {

/// Shares are counted in steps: those of shapes rounded up, and what a card has left down.
inline constexpr std::int64_t share_step = 10;
inline constexpr std::size_t card_steps = 100;

/// A shape as the tables take it.
struct Piece {
  std::size_t shape = 0;  // Its index in the price list.
  std::size_t steps = 0;  // Over one card, a multiple of `card_steps`.
  /// Less what its host resources cost. For a piece of several cards, which a double could not
  /// hold, the logarithm.
  PerLane<double> weight;
};

/// How many nodes took each entry of the tables as a part of their worth.
struct TableUse {
  explicit TableUse(std::size_t cards)
      : card(card_steps + 1), whole(cards + 1), intact(cards + 1) {}

  std::vector<PerLane<double>> card;
  std::vector<PerLane<double>> whole;
  std::vector<PerLane<double>> intact;
};

/// Each entry is a logarithm, less `card_worth` for each card that it covers.
class Fillings {
 public:
  /// The pieces are sorted by size, and outlive this. `cards` is the most that a node has.
  Fillings(std::vector<const Piece*> pieces, std::size_t cards);

  [[nodiscard]] std::size_t cards() const { return whole_.size() - 1; }
  /// Of a card with so many steps left.
  [[nodiscard]] const PerLane<float>& card(std::size_t steps) const { return card_[steps]; }
  /// Of so many free cards.
  [[nodiscard]] const PerLane<float>& whole(std::size_t cards) const { return whole_[cards]; }
  /// The same without the pieces that take them all at once.
  [[nodiscard]] const PerLane<float>& intact(std::size_t cards) const { return intact_[cards]; }

  /// Adds to each shape's `intake` how many of it those nodes are expected to take: the derivative
  /// of their worth by the logarithm of its weight.
  void add_intake(TableUse use, std::span<double> intake) const;

 private:
  /// The pieces of one size together.
  struct Size {
    std::size_t steps = 0;
    std::span<const Piece* const> pieces;
    PerLane<double> weight;  // As in Piece.
  };

  void gather_sizes();
  void count_card();
  void count_whole(std::size_t cards);
  void spread_whole(TableUse& use, std::span<double> intake) const;
  void spread_card(TableUse& use, std::span<double> intake) const;

  std::vector<const Piece*> pieces_;
  std::vector<Size> shares_;                // Up to one card.
  std::vector<Size> multiples_;             // The first stands for all ways to fill one card.
  std::vector<PerLane<double>> ways_;       // Of one card, by its steps.
  std::vector<PerLane<double>> log_whole_;  // By the number of cards, like the next.
  std::vector<PerLane<double>> log_intact_;
  std::vector<PerLane<float>> card_;
  std::vector<PerLane<float>> whole_;
  std::vector<PerLane<float>> intact_;
};

}  // namespace weir
