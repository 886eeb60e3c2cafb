// What a run is judged by. It is taken from the world, never from the scheduler's own view.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/scenario/agents.hpp"

namespace weir::scenario {

/// Bits by the delay that they met, in bins that are 1% wide.
class DelayHistogram {
 public:
  void add(double delay, double bits);
  /// The delay that this part of the bits did not exceed; 0 if there are none.
  [[nodiscard]] double quantile(double part) const;

 private:
  std::vector<double> bins_;
};

struct Totals {
  // Bits of the tasks' own traffic: no copy, duplicate or foreign traffic is among them.
  double offered = 0;  // The sum of the next three.
  double carried = 0;
  double lost = 0;      // Dropped by a link.
  double unserved = 0;  // Of tasks without a place.
  double useful = 0;    // Carried while the task was within its limits.
  // Task-seconds.
  double running = 0;
  double violating = 0;  // Running, and outside the limits.
  double waiting = 0;
  double overdue = 0;  // Waiting, and past the start-up allowance.

  Totals& operator+=(const Totals& other);
  bool operator==(const Totals&) const = default;
};

/// One of the equal parts into which a run is cut for the plots.
struct Slice {
  double length = 0;
  std::vector<Totals> classes;
  std::vector<double> link_load;  // The bits that each link was offered, by anyone.
};

struct RunResult {
  Totals totals;
  std::vector<Totals> classes;  // In the order of the policy's service classes.
  double ceiling = 0;  // The bits that were offered and that foreign traffic left room for.
  DelayHistogram delays;
  std::int64_t tasks = 0;
  std::int64_t never_ran = 0;  // Of those that stayed past the start-up allowance, or were dropped.
  MigrationCounts migrations;
  std::vector<Slice> slices;
};

}  // namespace weir::scenario
