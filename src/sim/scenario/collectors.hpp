// The nodes' collectors. They report means over their period, with noise, and miss some.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/event.hpp"
#include "sim/scenario/network.hpp"
#include "sim/scenario/task.hpp"

namespace weir::scenario {

class Collectors {
 public:
  /// The scenario must outlive them.
  Collectors(const Scenario& scenario, std::uint64_t seed);

  /// Takes in the network's last step.
  void watch(const Network& network, double length);

  /// Appends a sample for each node and one for the shared links, and clears the legs' counters.
  void report(Tasks& tasks, WallTime time, std::vector<Event>& events);

 private:
  struct Counters {
    double sent = 0;
    double dropped = 0;
    double delay_seconds = 0;
    double waiting = 0;  // In the last step.
  };

  double noisy(double value, double noise);
  LinkSample sample_link(const Link& link, const Counters& counters);
  void sample_leg(const Task& task, Leg& leg, Sample& sample);

  const Scenario& scenario_;
  PortableRandom random_;
  std::vector<Counters> links_;
  double watched_ = 0;
};

}  // namespace weir::scenario
