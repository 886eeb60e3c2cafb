#include "core/matrix/column.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weir {
namespace {

bool is_offer(const Cell& cell) {
  return cell.nodes > 0 && !cell.obstacle;
}

bool is_refusal(const Cell& cell) {
  return cell.nodes > 0 && cell.obstacle;
}

}  // namespace

bool Cell::outranks(const Cell& other) const {
  if (obstacle != other.obstacle) {
    return !obstacle || (other.obstacle && *obstacle > *other.obstacle);
  }
  return value != other.value ? value > other.value : leader < other.leader;
}

void Column::assign(std::vector<Cell> cells) {
  cells_ = std::move(cells);
  const std::size_t size = std::bit_ceil(cells_.size());
  cells_.resize(size);
  offers_.assign(2 * size, nobody);
  refusals_.assign(2 * size, nobody);
  tally_ = {};
  for (Slot slot = 0; slot < size; ++slot) {
    if (const Cell& cell = cells_[slot]; cell.nodes > 0) {
      (cell.obstacle ? refusals_ : offers_)[size + slot] = slot;
      count(cell, 1);
    }
  }
  for (std::size_t match = size - 1; match > 0; --match) {
    offers_[match] = winner(offers_[2 * match], offers_[2 * match + 1]);
    refusals_[match] = winner(refusals_[2 * match], refusals_[2 * match + 1]);
  }
}

void Column::set(Slot slot, const Cell& cell) {
  if (cell == at(slot)) {
    return;
  }
  if (slot >= cells_.size()) {
    std::vector<Cell> cells = std::move(cells_);
    cells.resize(slot + 1);
    assign(std::move(cells));
  }
  const Cell old = std::exchange(cells_[slot], cell);
  count(old, -1);
  count(cell, 1);
  if (is_offer(old) || is_offer(cell)) {
    enter(offers_, slot, is_offer(cell));
  }
  if (is_refusal(old) || is_refusal(cell)) {
    enter(refusals_, slot, is_refusal(cell));
  }
}

void Column::walk_offers(const std::function<bool(Slot)>& visit) const {
  if (offers_.empty() || offers_[1] == nobody || !visit(offers_[1])) {
    return;
  }
  // The next best is among those that a visited slot knocked out.
  std::vector<std::size_t> beaten;
  const auto worse = [&](std::size_t one, std::size_t other) {
    return cells_[offers_[other]].outranks(cells_[offers_[one]]);
  };
  std::size_t won = 1;
  do {
    for (std::size_t match = cells_.size() + offers_[won]; match != won; match /= 2) {
      if (offers_[match ^ 1U] != nobody) {
        beaten.push_back(match ^ 1U);
        std::ranges::push_heap(beaten, worse);
      }
    }
    if (beaten.empty()) {
      return;
    }
    std::ranges::pop_heap(beaten, worse);
    won = beaten.back();
    beaten.pop_back();
  } while (visit(offers_[won]));
}

std::optional<Slot> Column::nearest_refusal() const {
  if (refusals_.empty() || refusals_[1] == nobody) {
    return std::nullopt;
  }
  return refusals_[1];
}

Slot Column::winner(Slot one, Slot other) const {
  if (one == nobody || other == nobody) {
    return std::min(one, other);
  }
  return cells_[one].outranks(cells_[other]) ? one : other;
}

void Column::enter(Ranking& ranking, Slot slot, bool present) {
  std::size_t match = cells_.size() + slot;
  ranking[match] = present ? slot : nobody;
  for (match /= 2; match > 0; match /= 2) {
    const Slot best = winner(ranking[2 * match], ranking[2 * match + 1]);
    if (std::exchange(ranking[match], best) == best && best != slot) {
      return;  // The same other slot goes on, so no later match changes.
    }
  }
}

void Column::count(const Cell& cell, std::int64_t sign) {
  if (cell.obstacle) {
    tally_.at(static_cast<std::size_t>(*cell.obstacle)) += sign * cell.nodes;
  }
}

}  // namespace weir
