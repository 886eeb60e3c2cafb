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
  return value != other.value ? value > other.value : seat < other.seat;
}

void Column::assign(const std::vector<std::pair<Slot, Cell>>& cells) {
  *this = {};
  cells_.reserve(std::bit_ceil(cells.size()));
  for (const auto& [slot, cell] : cells) {
    place_of(slot) = static_cast<Place>(cells_.size());
    cells_.push_back(cell);
    slots_.push_back(slot);
    count(cell, 1);
  }
  rebuild(std::bit_ceil(cells.size()));
}

void Column::rebuild(std::size_t size) {
  for (std::size_t place = size; place > cells_.size(); --place) {
    vacant_.push_back(static_cast<Place>(place - 1));
  }
  cells_.resize(size);
  slots_.resize(size);
  offers_.assign(2 * size, nowhere);
  refusals_.assign(2 * size, nowhere);
  for (Place place = 0; place < size; ++place) {
    if (const Cell& cell = cells_[place]; cell.nodes > 0) {
      (cell.obstacle ? refusals_ : offers_)[size + place] = place;
    }
  }
  for (std::size_t match = size - 1; match > 0; --match) {
    offers_[match] = winner(offers_[2 * match], offers_[2 * match + 1]);
    refusals_[match] = winner(refusals_[2 * match], refusals_[2 * match + 1]);
  }
}

Column::Place& Column::place_of(Slot slot) {
  if (slot >= place_of_.size()) {
    place_of_.resize(std::bit_ceil(std::size_t{slot} + 1), nowhere);
  }
  return place_of_[slot];
}

void Column::set(Slot slot, const Cell& cell) {
  if (cell == at(slot)) {
    return;
  }
  if (place_of(slot) == nowhere) {
    if (vacant_.empty()) {
      rebuild(std::max<std::size_t>(2 * cells_.size(), 1));
    }
    slots_[place_of_[slot] = vacant_.back()] = slot;
    vacant_.pop_back();
  }
  const Place place = place_of_[slot];
  const Cell old = std::exchange(cells_[place], cell);
  count(old, -1);
  count(cell, 1);
  if (is_offer(old) || is_offer(cell)) {
    enter(offers_, place, is_offer(cell));
  }
  if (is_refusal(old) || is_refusal(cell)) {
    enter(refusals_, place, is_refusal(cell));
  }
  if (cell.nodes == 0) {
    vacant_.push_back(std::exchange(place_of_[slot], nowhere));
  }
}

void Column::walk_offers(const std::function<bool(Slot)>& visit) const {
  if (offers_.empty() || offers_[1] == nowhere || !visit(slots_[offers_[1]])) {
    return;
  }
  // The next best is among those that a visited cell knocked out.
  std::vector<std::size_t> beaten;
  const auto worse = [&](std::size_t one, std::size_t other) {
    return cells_[offers_[other]].outranks(cells_[offers_[one]]);
  };
  std::size_t won = 1;
  do {
    for (std::size_t match = cells_.size() + offers_[won]; match != won; match /= 2) {
      if (offers_[match ^ 1U] != nowhere) {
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
  } while (visit(slots_[offers_[won]]));
}

std::optional<Slot> Column::nearest_refusal() const {
  if (refusals_.empty() || refusals_[1] == nowhere) {
    return std::nullopt;
  }
  return slots_[refusals_[1]];
}

Column::Place Column::winner(Place one, Place other) const {
  if (one == nowhere || other == nowhere) {
    return std::min(one, other);
  }
  return cells_[one].outranks(cells_[other]) ? one : other;
}

void Column::enter(Ranking& ranking, Place place, bool present) {
  std::size_t match = cells_.size() + place;
  ranking[match] = present ? place : nowhere;
  for (match /= 2; match > 0; match /= 2) {
    const Place best = winner(ranking[2 * match], ranking[2 * match + 1]);
    if (std::exchange(ranking[match], best) == best && best != place) {
      return;  // The same other place goes on, so no later match changes.
    }
  }
}

void Column::count(const Cell& cell, std::int64_t sign) {
  if (cell.obstacle) {
    tally_.at(static_cast<std::size_t>(*cell.obstacle)) += sign * cell.nodes;
  }
}

}  // namespace weir
