// Runs a trace through the engine, by the fill protocol or by the trace's own times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "core/model/job.hpp"
#include "core/model/policy.hpp"
#include "sim/trace.hpp"

namespace weir {

struct Simulation {
  TraceNodes nodes;
  std::vector<Pod> pods;  // A fill takes them in this order.
  Policy policy;
  unsigned threads = 1;
  std::function<void(std::size_t arrived)> progress = [](std::size_t) {};
};

struct PodCounts {
  std::size_t placed = 0;
  /// By the last reason given. In a timed run, these are the pods that still wait at the end.
  std::map<Reason, std::size_t> dropped;
};

// An allocation is the GPU that is placed, as a fraction of all GPU.

struct FillResult {
  PodCounts pods;
  double allocation = 0;  // When the demand that has arrived reaches capacity, or else at the end.
  double final_allocation = 0;
};

struct TimedResult {
  PodCounts pods;
  double peak_allocation = 0;
  double mean_allocation = 0;
  double arriving_allocation = 0;  // The mean up to the last arrival.
  Duration span{};                 // From the first arrival to the last arrival or end.
  std::vector<Duration> waits;     // Of the placed pods, ascending.
  /// The same by the number of GPUs that a pod takes or shares.
  std::map<std::int64_t, std::vector<Duration>> waits_by_gpus;
};

/// Shuffles the pods, then draws more of them, or leaves some out, to reach a GPU demand of
/// `target`. Throws InputError, naming `file`, where that cannot be done.
std::vector<Pod> draw_fill(const std::string& file, const std::vector<Pod>& pods, Milli target,
                           std::uint64_t seed);

/// Pods arrive one a tick and never leave. One that does not fit at once is dropped.
FillResult run_fill(const Simulation& simulation);

/// Pods arrive at their times, wait for a place, and leave when they have run for their runtime.
TimedResult run_timed(const Simulation& simulation);

}  // namespace weir
