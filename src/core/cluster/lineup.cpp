#include "core/cluster/lineup.hpp"

#include <utility>

namespace weir {
namespace {

std::size_t take_first(std::list<std::size_t>& attempts) {
  const std::size_t first = attempts.front();
  attempts.pop_front();
  return first;
}

}  // namespace

Lineup::Lineup(const ClusterLedger& ledger, const Order& order) : ledger_(ledger), order_(order) {
  for (std::size_t index = 0; index < order.homes.size(); ++index) {
    if (!order.homes[index].empty()) {
      homed_.push_back(index);
    }
  }
}

std::optional<std::size_t> Lineup::next(const Neighbours& neighbours) {
  roaming_ = false;
  while (!homed_.empty() || (!put_off_.empty() && std::exchange(progressed_, false))) {
    if (homed_.empty()) {
      homed_.swap(put_off_);
    }
    const std::size_t index = take_first(homed_);
    const NodeAccount* home = ledger_.find_node(order_.homes[index]);
    if (home == nullptr || !neighbours.bar(*home)) {
      return index;
    }
    put_off_.push_back(index);
  }
  while (next_roamer_ < order_.attempts.size()) {
    if (const std::size_t index = next_roamer_++; order_.home_of(index).empty()) {
      roaming_ = true;
      return index;
    }
  }
  return put_off_.empty() ? std::nullopt : std::optional{take_first(put_off_)};
}

void Lineup::note(bool placed) {
  progressed_ |= placed;
  if (roaming_ && !placed) {
    next_roamer_ = order_.attempts.size();
  }
}

}  // namespace weir
