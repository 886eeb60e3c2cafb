// What the agent can do to a host. Each call throws std::runtime_error with the cause.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "agent/steering.hpp"
#include "runtime/ports.hpp"

namespace weir::agent {

/// All that is set up around a copy.
struct Confinement {
  std::string id;
  std::uint16_t number = 0;
  std::string cgroup;
  Milli cpu;  // Zero for no limit.
  std::vector<RateLimit> rates;
  std::vector<VirtualFunction> functions;
  BitsPerSecond function_rate;  // Of each; zero for no limit.
  std::optional<Ipv4> address;
};

struct HookRun {
  Hook hook = Hook::start;
  std::string id;      // Of the copy.
  std::string cgroup;  // In which it runs; empty for the agent's own.
  std::string input;
  std::optional<Duration> limit;
};

enum class Packets : std::uint8_t {
  any,        // But for beacons.
  delivered,  // Those for which a socket is open.
  beacons
};

/// The packets for a flow's address that come in by an interface, or by any if that is empty.
struct Arrivals {
  std::uint16_t number = 0;  // Of the copy.
  Ipv4 flow;
  std::string interface;
  Packets kind = Packets::any;
  std::string cgroup;  // If not empty, only its sockets count.
};

/// Calls about different copies may overlap.
class Machine : public Port {
 public:
  /// Safe to repeat, as are the next three.
  virtual void confine(const Confinement& limits) = 0;
  /// Removes the limits on the network. It logs what fails, and never throws.
  virtual void free(const Confinement& limits) = 0;
  /// Asks the cgroup's processes to end, kills them after the grace, and removes the cgroup.
  virtual void terminate(const Confinement& limits, Duration grace,
                         const std::stop_token& stop) = 0;
  /// A `wait` hook is run again until it gives an exit status.
  virtual void run(const HookRun& run, const std::stop_token& stop) = 0;

  /// Whether one arrives within the limit.
  virtual bool await_packet(const Arrivals& arrivals, Duration limit,
                            const std::stop_token& stop) = 0;

  /// Whether a spell of `quiet` with none begins within the limit.
  virtual bool await_quiet(const Arrivals& arrivals, Duration quiet, Duration limit,
                           const std::stop_token& stop) = 0;

  /// Of a gateway: makes these all the flows that it steers.
  virtual void steer(const std::map<Ipv4, Course>& courses) = 0;
  virtual void send_beacon(Ipv4 flow) = 0;
};

}  // namespace weir::agent
