// A scenario: the fleet, its work and its neighbours. Plain numbers are seconds, bits and bits a
// second.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/job.hpp"
#include "core/model/policy.hpp"
#include "core/model/topology.hpp"
#include "sim/random.hpp"

namespace weir::scenario {

inline double seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// What a random stream is for. The numbers are part of what a seed means.
enum class Stream : std::uint8_t { arrivals, demand, background, roaming, agents, collectors };

inline PortableRandom random_stream(std::uint64_t seed, Stream stream, std::uint64_t index = 0) {
  return {seed, static_cast<std::uint64_t>(stream), index};
}

/// A time that is drawn evenly between two bounds.
struct Range {
  double least = 0;
  double most = 0;

  [[nodiscard]] double mean() const { return (least + most) / 2; }
  double draw(PortableRandom& random) const { return least + (most - least) * random.unit(); }
};

struct Point {
  double time = 0;
  double value = 0;

  bool operator==(const Point&) const = default;
};

/// The planned part of a quantity's course: a product of factors, the same for every seed.
struct Trend {
  double daily = 0;            // The swing either way over a day, as a part of the mean.
  double peak = 14 * 60 * 60;  // The time of day at which it is highest.
  std::vector<Point> points;   // Joined by lines, and level beyond both ends.
  std::vector<Point> series;   // From time 0. Joined by lines, and repeated.
};

struct Bursts {
  double every = 0;  // The mean pause between two.
  Range length;
  double factor = 1;
};

struct Shape {
  Trend trend;
  double variation = 0;  // The deviation of a random level that is drawn every `period`.
  double period = 30;
  std::optional<Bursts> bursts;
};

struct LinkPhysics {
  double rate = 0;
  double propagation = 50e-6;
  double buffer = 10e-3;           // How long a full buffer takes to drain.
  double burst = 8 * 1024 * 1024;  // The bits that arrive back to back.
};

struct Link {
  std::string name;
  std::optional<std::size_t> node;  // None for a shared link.
  LinkPhysics physics;
};

struct Workload {
  std::string name;
  JobSpec job;  // Without a name.
  std::size_t service_class = 0;
  double state = 0;  // What a migration has to copy.
  /// Tasks that want to run from start to end.
  std::int64_t resident = 0;
  /// The mean number of tasks that come and go, where `arrivals` is 1.
  double concurrent = 0;
  Range lifetime;
  Trend arrivals;
  double use = 1;  // A task's traffic over its `bandwidth`, where `demand` is 1.
  Shape demand;
};

struct Roaming {
  Range stay;
  Range ramp;
  std::int64_t tenants = 1;
};

/// Traffic that Weir does not control: on each of the links or, if it roams, on one at a time.
struct Background {
  std::vector<std::size_t> links;
  double rate = 0;
  Shape shape;
  std::optional<Roaming> roam;
};

struct AgentBehaviour {
  Range start{1, 3};
  Range step{0.2, 1};
  double changed = 0.1;  // The part of the state that SYNC copies again.
  double pending_every = 10;
  double refuse = 0.01;
  double silent = 0.002;
};

struct CollectorBehaviour {
  Duration period = std::chrono::seconds{2};  // A whole number of steps.
  double rate_noise = 0.02;
  double delay_noise = 0.1;  // Of delay, loss and backlog.
  double missed = 0.001;
};

struct Scenario {
  std::string name;
  std::string description;
  Duration duration{};
  Duration step = std::chrono::seconds{1};
  double startup_allowance = 10;
  Policy policy;
  std::vector<NodeSpec> nodes;
  std::vector<Link> links;  // Shared and own.
  std::vector<Workload> workloads;
  std::vector<Background> background;
  AgentBehaviour agents;
  CollectorBehaviour collectors;

  [[nodiscard]] std::int64_t steps() const { return duration / step; }
  /// "host-1/uplink", or the name of a shared link.
  [[nodiscard]] std::string full_name(const Link& link) const {
    return link.node ? nodes[*link.node].name + '/' + link.name : link.name;
  }
};

}  // namespace weir::scenario
