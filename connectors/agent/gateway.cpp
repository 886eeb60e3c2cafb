#include "connectors/agent/gateway.hpp"

#include <fmt/format.h>

namespace weir::agent {

void Gateway::follow(const Received& received, WallTime now) {
  const Decision& decision = received.published.decision;
  try {
    steering_.follow(received.published, now);
  } catch (const std::runtime_error& error) {
    if (!received.history) {
      log(Severity::warning, fmt::format("cannot steer the flow of {}: {}",
                                         to_text(about(decision).key.job), error.what()));
    }
  }
}

void Gateway::apply() {
  const std::map<Ipv4, Course> courses = steering_.courses();
  beacons_.clear();
  for (const auto& [flow, course] : courses) {
    if (course.beacons) {
      beacons_.push_back(flow);
    }
  }
  beaconing_.hasten();
  machine_.steer(courses);
}

bool Gateway::steer(Duration steady, WallTime now) {
  const bool due = checking_.due(steady);
  if (due) {
    steering_.expire(now);
  }
  const bool changed = steering_.take_changed();
  try {
    if (changed || due) {
      apply();
    }
    if (beaconing_.due(steady)) {
      for (const Ipv4 flow : beacons_) {
        machine_.send_beacon(flow);
      }
    }
  } catch (const std::runtime_error& error) {
    const bool again = warnings_.allows(steady);
    if (std::exchange(last_fault_, error.what()) != error.what() || again) {
      log(Severity::error, error.what());
    }
  }
  return changed;
}

}  // namespace weir::agent
