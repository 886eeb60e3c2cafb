// One copy of a task on this host, and a piece of work on it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/flow.hpp"
#include "codec/decision_codec.hpp"

namespace weir::agent {

struct TaskKey {
  JobKey job;
  std::int32_t task = 0;

  auto operator<=>(const TaskKey&) const = default;
};

/// What a command is about. The decision must be one.
struct About {
  TaskKey key;
  std::int32_t attempt = 0;
};

About about(const Decision& command);

struct VirtualFunction {
  std::string parent;  // The interface of its physical function.
  int index = 0;
  std::string address;  // On the PCI bus.
  std::string interface;

  bool operator==(const VirtualFunction&) const = default;
};

struct RateLimit {
  std::string interface;
  BitsPerSecond link;  // What all tasks share.
  BitsPerSecond rate;  // Zero for a task that may use whatever is left.
  std::int32_t priority = 0;
};

/// The last duty that a copy is through.
enum class Stage : std::uint8_t { made, copied, started, fed, serving };

struct Copy {
  PublishedDecision origin;  // A `place`, or a PRECOPY.
  std::uint16_t number = 0;  // Of its traffic class. No other copy on the host has it.
  std::optional<Flow> flow;
  // What was chosen for it. The settings may have changed by the time that it is removed.
  std::string cgroup;  // From the root of each hierarchy; empty for none.
  std::vector<RateLimit> rates;
  std::vector<VirtualFunction> functions;
  Stage stage = Stage::made;
  bool leaving = false;    // It is being stopped, so its end is no `finish`.
  bool discarded = false;  // It has failed or ended, and only has to be cleared away.
  // These are not saved.
  std::int32_t throttle = 100;  // Percent of its CPU and its rate.
  bool confined = true;         // Its limits are known to be in force.
  bool resting = false;  // Clearing it away, or renewing its limits, has failed and waits a while.

  /// "17-0": it names the copy for as long as the shard lives.
  [[nodiscard]] std::string id() const { return to_text(origin.decision.id); }
  [[nodiscard]] std::int32_t attempt() const { return about(origin.decision).attempt; }
  [[nodiscard]] bool migrated() const {
    return std::holds_alternative<Migrate>(origin.decision.payload);
  }
  [[nodiscard]] const JobSpec& job() const;
  [[nodiscard]] const Placement& placement() const;
};

enum class Duty : std::uint8_t {
  start,
  precopy,
  sync,
  dual_write,
  cutover,
  drain,  // Waits for the old queue to empty, and stops.
  stop,
  discard,  // Stops, and removes the limits even if the hook fails.
  confine   // Puts the limits in force again.
};

struct Work {
  TaskKey key;
  Duty duty = Duty::start;
  Copy copy;
  std::optional<PublishedDecision> command;
  bool shares_flow = false;  // Another copy here needs the address.
};

}  // namespace weir::agent
