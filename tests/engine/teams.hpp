// What makes the unruly world a shared one: pools, constraints, dependencies and all kinds of work.
#pragma once

#include <cstdint>
#include <random>

#include "core/model/tick.hpp"

namespace weir::test {

class Teams {
 public:
  explicit Teams(std::uint64_t seed) : random_(seed) {}

  /// Rewrites some of the tick's nodes and jobs, adds events, and now and then changes the pools.
  void vary(Tick& tick);

 private:
  int below(int bound) { return static_cast<int>(random_() % static_cast<std::uint64_t>(bound)); }
  bool chance(int percent) { return below(100) < percent; }
  const JobSpec& earlier();

  void set_pools();
  void vary(NodeSpec& node);
  void vary(JobSpec& job);
  void constrain(JobSpec& job);

  std::mt19937_64 random_;
  Policy policy_;
  std::vector<JobSpec> jobs_;
};

}  // namespace weir::test
