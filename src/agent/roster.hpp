// The host's tasks and their commands: what is to be done next, and what Weir is told.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/copy.hpp"
#include "agent/inventory.hpp"

namespace weir::agent {

inline constexpr std::size_t most_copies = 4096;

struct TaskRecord {
  std::int32_t attempt = 0;  // The highest that was seen.
  bool released = false;     // That attempt may not start again.
  DecisionId aborted;        // No migration up to this one may go on.
  std::vector<Copy> copies;
  std::deque<PublishedDecision> commands;  // Unanswered. The first is under way.
  /// The first command has failed so, and is answered once what it made is gone.
  std::optional<std::string> failure;
  std::map<DecisionId, std::string> answers;  // Empty for done.
  std::optional<Duty> busy;
  std::optional<ReportedTask> ended;
  std::int32_t idle_rounds = 0;  // Of `age`, since anything happened to it.
};

/// All that outlasts a restart.
struct RosterState {
  std::uint64_t epoch = 0;
  std::uint16_t last_number = 0;
  std::map<TaskKey, TaskRecord> tasks;
};

/// What the host has to give a new copy.
struct Site {
  std::string cgroup;
  std::vector<Nic> nics;
  /// The virtual functions of a NIC card that nobody outside Weir is using.
  std::function<std::vector<VirtualFunction>(const std::string& card)> idle_functions;
};

/// A task's commands are carried out in order, one piece of work at a time. Save the state before
/// the work is begun or the events are sent.
class Roster {
 public:
  /// Work that a restart has cut short is done again where that is safe, and otherwise fails.
  Roster(RosterState state, bool rebooted, std::optional<Subnet> flows);

  void accept(const PublishedDecision& command);
  /// It takes no ack.
  void throttle(const Throttle& wanted);
  std::vector<Work> begin_work(const Site& site);
  /// Whether a later command has made the work under way pointless.
  [[nodiscard]] bool withdrawn(const Work& work) const;
  /// `error` is empty for success.
  void complete(const Work& work, const std::string& error);
  /// The copy's workload has ended by itself.
  void note_end(const TaskKey& key, std::uint16_t number, const std::string& error);
  /// For when an interface is made anew.
  void doubt_limits();

  /// Acks and finishes.
  std::vector<Event> take_events() { return std::exchange(events_, {}); }
  /// For after a break in which they may have been lost.
  void repeat_answers();
  void announce_pending();
  [[nodiscard]] std::vector<ReportedTask> report() const;
  /// Call it once a minute while Weir can be reached. What has failed is tried again, and what is
  /// over is forgotten after ten.
  void age();

  [[nodiscard]] const RosterState& state() const { return state_; }
  [[nodiscard]] bool idle() const;
  bool take_changed() { return std::exchange(changed_, false); }

 private:
  std::optional<Work> next_work(const TaskKey& key, TaskRecord& task, const Site& site);
  /// These return null once the command has nothing left to do, and throw to refuse it.
  Copy* plan(TaskRecord& task, Duty& duty, const Site& site);
  Copy* plan_arrival(TaskRecord& task, Duty& duty, const Site& site);

  void answer(TaskRecord& task, const std::string& error);
  void end(const TaskKey& key, TaskRecord& task, Copy& copy, const std::string& error);
  void touch(TaskRecord& task);

  RosterState state_;
  std::optional<Subnet> flows_;
  std::vector<Event> events_;
  bool changed_ = false;
};

}  // namespace weir::agent
