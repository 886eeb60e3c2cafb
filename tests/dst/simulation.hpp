// One seeded run: three processes contend for a shard while its world, and they, misbehave.
#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "tests/dst/process.hpp"
#include "tests/engine/workload.hpp"

namespace weir::dst {

class Simulation {
 public:
  explicit Simulation(std::uint64_t seed, Flaw flaw = Flaw::none);

  /// Lets the faults strike, and then requires the shard to catch up. Throws Breach, or whatever
  /// ended a process.
  void run();

  [[nodiscard]] const Broker& broker() const { return broker_; }
  [[nodiscard]] const Faults& faults() const { return faults_; }
  [[nodiscard]] const Tick& last_tick() const { return referee_.last(); }

 private:
  void send(const Tick& tick);
  void deliver(std::size_t partition, const std::string& bytes, Duration delay);
  void keep_group();
  void trouble_a_process();
  void trouble_the_shard();

  Timeline timeline_;
  Faults faults_;
  test::Workload workload_;
  Config config_;
  Broker broker_;
  Referee referee_;
  std::size_t in_flight_ = 0;  // Records on their way to the broker.
  std::array<Process*, 3> members_{};
  std::size_t seat_ = 0;           // The member to which the group gives the shard.
  std::deque<Process> processes_;  // With the dead, to which the timeline may still refer.
};

}  // namespace weir::dst
