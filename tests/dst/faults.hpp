// The faults of a simulation: when they strike, and how often each has.
#pragma once

#include <cstdint>
#include <map>

#include "core/model/units.hpp"
#include "sim/random.hpp"

namespace weir::dst {

enum class Fault : std::uint8_t {
  // Of a process.
  kill,
  clean_stop,
  freeze,
  clock_jump,
  engine_failure,
  // Of a commit. In the last three the owner never learns that it may have succeeded.
  fenced,
  aborted,
  commit_unanswered,
  commit_late,
  kill_after_commit,
  // Of the broker.
  outage,
  long_outage,
  rebalance,
  damaged_snapshot,
  // Of the input.
  duplicate,
  delay,
  lost_ack,
  garbage,
  new_policy,
};

class Faults {
 public:
  explicit Faults(std::uint64_t seed) : random(seed) {}

  bool strike(Fault fault, double probability) {
    const bool strikes = !calm && random.chance(probability);
    if (strikes) {
      ++counts[fault];
    }
    return strikes;
  }

  Duration up_to(Duration most) {
    return Duration{1 + random.below(static_cast<std::size_t>(most.count()))};
  }

  PortableRandom random;
  bool calm = false;
  std::map<Fault, int> counts;
};

}  // namespace weir::dst
