// One run of a scenario: the world and the real engine, each answering the other.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sim/scenario/measures.hpp"

namespace weir::scenario {

/// How the engine is set up for a run.
struct Scheduler {
  Policy policy;
  /// Set for static placement, which gets no samples and is told this many times each link's rate.
  std::optional<double> booking_limit;
};

/// `progress` is told now and then what part of the run has passed since it was last told.
RunResult run_world(const Scenario& scenario, const Scheduler& scheduler, std::uint64_t seed,
                    const std::function<void(double part)>& progress = {});

}  // namespace weir::scenario
