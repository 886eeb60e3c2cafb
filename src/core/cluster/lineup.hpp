// The sequence in which an order's tasks are tried, so that none stands in the way of another.
#pragma once

#include <cstddef>
#include <list>
#include <optional>

#include "core/cluster/neighbours.hpp"
#include "core/cluster/order.hpp"

namespace weir {

/// Tasks with a home come before those that could take it. One that a rule keeps from its home is
/// put off, since placing the others can lift a spread.
class Lineup {
 public:
  Lineup(const ClusterLedger& ledger, const Order& order);

  /// The index of an attempt, each at most once. `neighbours` knows all that was placed so far.
  std::optional<std::size_t> next(const Neighbours& neighbours);
  /// Says what came of the last. Once a task with no home has missed, the others would too.
  void note(bool placed);

 private:
  const ClusterLedger& ledger_;
  const Order& order_;
  std::list<std::size_t> homed_;
  std::list<std::size_t> put_off_;
  std::size_t next_roamer_ = 0;
  bool roaming_ = false;     // The last has no home.
  bool progressed_ = false;  // Since those that are put off were looked at.
};

}  // namespace weir
