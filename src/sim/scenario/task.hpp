// A task as the world knows it: where it really runs, whatever the scheduler believes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/model/decision.hpp"
#include "sim/scenario/traffic.hpp"

namespace weir::scenario {

/// One place of a task.
struct Leg {
  std::size_t node = 0;
  std::size_t route = 0;
  std::vector<std::pair<std::size_t, double>> cards;  // Each with the task's share of it.
  double offered = 0;                                 // Bits a second in this step, with its copy.
  double moved = 0;                                   // Bits since the collectors last looked.
};

struct Migration {
  DecisionId id;
  Leg other;  // The target until the cutover, and then the source.
  double copy_rate = 0;
  double to_copy = 0;  // The bits that the step under way has yet to copy.
  bool dual = false;   // The other leg is fed the task's traffic too.
  bool cut_over = false;
};

struct Task {
  Arrival arrival;
  double demand = 0;         // Bits a second, in this step.
  std::int32_t attempt = 0;  // The one that an agent is starting or running; 0 for none.
  std::optional<Leg> serving;
  std::optional<Migration> migration;
  bool has_run = false;
  bool dropped = false;  // The scheduler has given it up.
  JobKey key;
  Flutter flutter;
};

/// Those that want to run now, by the number of their arrival.
using Tasks = std::map<std::size_t, Task>;

inline JobKey key_of(const Workload& workload, std::size_t number) {
  return {workload.name + '-' + std::to_string(number), ""};
}

inline std::size_t number_of(const JobKey& key) {
  return std::stoull(key.name.substr(key.name.rfind('-') + 1));
}

}  // namespace weir::scenario
