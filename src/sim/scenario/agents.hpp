// The nodes' agents. They carry out commands, take time over them, and sometimes fail.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "core/model/event.hpp"
#include "sim/scenario/network.hpp"
#include "sim/scenario/task.hpp"

namespace weir::scenario {

struct MigrationCounts {
  std::int64_t started = 0;
  std::int64_t cut_over = 0;
  std::int64_t aborted = 0;
};

class Agents {
 public:
  /// All that is passed by reference must outlive the agents.
  Agents(const Scenario& scenario, std::uint64_t seed, Network& network, Tasks& tasks);

  void receive(const Decision& decision, double now);

  /// Ends the work that is due, and appends its acks.
  void work_until(double now, std::vector<Event>& events);

  [[nodiscard]] const MigrationCounts& migrations() const { return migrations_; }

 private:
  /// What a command changes once it is done. It is skipped if the task has ended by then.
  using Change = std::function<void(Task&)>;

  struct Reply {
    Ack ack;
    std::size_t task = 0;
    Change change;
  };

  /// Draws whether the agent does the command. If it refuses, that reply is on its way.
  bool accepts(DecisionId id, double now);
  void reply(DecisionId id, double now, double takes, const JobKey& job, Change change);

  void place(DecisionId id, const Place& command, double now);
  void release(DecisionId id, const Release& command, double now);
  void migrate(DecisionId id, const Migrate& command, double now);
  /// Returns how long the step's copy takes.
  double begin_step(const Migrate& command, Task& task);
  void end_step(Step step, Task& task);

  Leg leg_at(const Placement& placement);
  Task* find(const JobKey& job);

  const Scenario& scenario_;
  PortableRandom random_;
  Network& network_;
  Tasks& tasks_;
  std::multimap<double, Reply> replies_;  // By the time at which they are due.
  std::set<DecisionId> aborts_;           // An unanswered one is repeated, and counts once.
  MigrationCounts migrations_;
};

}  // namespace weir::scenario
