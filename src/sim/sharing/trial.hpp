// Runs an instance list through the engine under one policy, and measures how it is served.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/model/policy.hpp"
#include "sim/sharing/instances.hpp"
#include "sim/trace.hpp"

namespace weir::sharing {

struct Trial {
  Policy policy;
  unsigned threads = 1;
  std::function<void(Duration now)> progress = [](Duration) {};
};

struct TrialResult {
  /// What was placed, as a fraction of the fleet, averaged over the span.
  std::map<std::string, double> utilisation;
  /// Of every instance, ascending: all the time for which it lived without a place.
  std::vector<Duration> waits;
  double served = 1;  // The fraction of all instances' lifetimes that they had a place for.
  std::size_t never_placed = 0;
  std::size_t evictions = 0;
  std::size_t evicted = 0;  // Instances, once or more.
  /// Placements that put more of an application on a node than one of those instances allows.
  std::size_t over_node_limit = 0;
};

/// Commands are confirmed at once, so a victim uses none of its grace period.
TrialResult run_trial(const InstanceList& list, const TraceNodes& nodes, const Trial& trial);

}  // namespace weir::sharing
