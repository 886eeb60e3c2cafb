// The demo's simulated fleet: two racks, their agents, and a script of jobs and foreign traffic.
// It knows of Weir only what the decisions say.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/event.hpp"

namespace weir {

/// What the fleet does at one moment.
struct FleetActivity {
  std::vector<Event> events;
  std::vector<Event> samples;
  std::vector<std::string> remarks;  // On what no event shows.
};

class DemoFleet {
 public:
  /// The script is stretched over most of `duration`, within what a person can follow.
  explicit DemoFleet(Duration duration);

  /// The links and nodes, then a ping whose pong shows that Weir has taken them in.
  [[nodiscard]] static std::vector<Event> registration();

  /// Agents ack every command, also for nodes and jobs that someone else has added.
  void observe(const Decision& decision, Duration now);

  /// `now` counts from the pong.
  FleetActivity act(Duration now);

  [[nodiscard]] bool script_ended() const;

 private:
  struct Flow {
    std::string node;
    BitsPerSecond rate;
  };
  struct Task {
    Flow serving;
    Flow incoming;                    // At a migration's target, until the cutover.
    std::optional<Duration> ends_at;  // The script ends its own jobs.
  };
  using TaskKey = std::pair<JobKey, AttemptId>;

  void take_step(const Migrate& migrate);
  void follow_script(Duration now, FleetActivity& activity);
  void finish_due_tasks(Duration now, FleetActivity& activity);
  [[nodiscard]] std::vector<Event> samples() const;
  [[nodiscard]] Sample wanted_on(const std::string& node) const;

  Duration script_length_;
  std::size_t next_beat_ = 0;
  Duration last_beat_at_{};
  Duration next_samples_at_{};
  bool backup_running_ = false;
  std::set<std::string> answered_;  // Jobs that Weir has given a status.
  std::set<std::string> started_;
  std::set<std::string> moved_;
  std::map<TaskKey, Task> tasks_;
  std::multimap<Duration, Ack> acks_;  // By when they are due.
};

}  // namespace weir
