// One overflow group during a review: what it has spent, and the room that no job counts on yet.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>
#include "core/model/job.hpp"
#include "core/model/overflow.hpp"
#include "core/model/rule.hpp"

namespace weir {

/// One job's tasks, as a group's nodes would take them.
struct Lodgers {
  JobKey job;
  std::int64_t per_node = 0;
  std::vector<Camp> camps;  // Those that share no node with their rivals.
};

struct Stock {
  /// A node that is on its way, or empty.
  struct Room {
    double left = 1;  // As a part of the node.
    std::set<Camp> camps;
    JobKey kept_for;  // The job that it was requested for, until that has had its turn.

    [[nodiscard]] std::int64_t takes(const Lodgers& lodgers) const;
  };

  const OverflowGroup* group = nullptr;
  std::int64_t nodes = 0;
  double spent = 0;
  bool paused = false;               // A request has just failed.
  std::map<std::string, Room> room;  // By request.
  std::string shortage;

  [[nodiscard]] std::int64_t takes(const Lodgers& lodgers) const;
  /// Beyond its room, for so many tasks.
  [[nodiscard]] std::int64_t nodes_needed(const Lodgers& lodgers, std::int64_t tasks) const;
  /// Returns how many of the tasks are left over.
  std::int64_t promise(const Lodgers& lodgers, std::int64_t tasks);
  /// Lets others have what is left of the room that was kept for the job.
  void open_up(const JobKey& job);
};

}  // namespace weir
