// The threads that carry the roster's work out, and those that wait for workloads to end.
#pragma once

#include <atomic>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "agent/inventory.hpp"
#include "agent/machine.hpp"
#include "agent/roster.hpp"
#include "connectors/kafka/bell.hpp"

namespace weir::agent {

/// For one thread. At its end it stops the hooks that are running, and no workload.
class Crew {
 public:
  /// The bell rings when something is done.
  Crew(const AgentConfig& config, Machine& machine, kafka::Bell& bell)
      : config_(config), machine_(machine), bell_(bell) {}

  void launch(Work work, const std::vector<Nic>& nics);
  /// Tells the roster what is done.
  void collect(Roster& roster);
  /// Stops the work that is withdrawn, and keeps a `wait` hook on each copy that runs.
  void follow(const Roster& roster, const std::vector<Nic>& nics);

 private:
  struct Hand {
    Work work;
    bool waits = false;
    std::string error;
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  void start(Work work, bool waits, const std::vector<Nic>& nics);

  const AgentConfig& config_;
  Machine& machine_;
  kafka::Bell& bell_;
  std::list<Hand> hands_;
};

}  // namespace weir::agent
