// Keeps a gateway's routes, mirrors and beacons as its steering wants them.
#pragma once

#include <string>
#include <vector>

#include "agent/machine.hpp"
#include "connectors/agent/chore.hpp"
#include "connectors/agent/wire.hpp"
#include "runtime/log.hpp"

namespace weir::agent {

class Gateway {
 public:
  Gateway(const FlowConfig& config, Claims claims, Machine& machine)
      : steering_(config, std::move(claims)), machine_(machine) {}

  void follow(const Received& received, WallTime now);
  /// Returns whether the claims have changed.
  bool steer(Duration steady, WallTime now);

  [[nodiscard]] Duration next_beacon() const {
    return beacons_.empty() ? Duration::max() : beaconing_.next();
  }
  [[nodiscard]] const Claims& claims() const { return steering_.claims(); }

 private:
  void apply();

  Steering steering_;
  Machine& machine_;
  std::vector<Ipv4> beacons_;
  /// An interface that goes down takes its routes along.
  Chore checking_{std::chrono::seconds{5}, {}};
  Chore beaconing_{std::chrono::milliseconds{20}, {}};
  std::string last_fault_;
  LogThrottle warnings_;
};

}  // namespace weir::agent
