// Checks decisions against events alone. It keeps its own books and shares no code with the core.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "core/model/tick.hpp"
#include "tests/engine/report_auditor.hpp"

namespace weir::test {

class Auditor {
 public:
  /// Reports each breach as a test failure.
  void check(const Tick& tick, const Outcome& outcome);

  /// How many places hold capacity, and how many of those run a task undisturbed.
  [[nodiscard]] std::size_t held() const { return held_.size(); }
  [[nodiscard]] std::size_t running() const;
  [[nodiscard]] bool holds(const JobKey& job) const;
  /// The attempts on a node, with no legs. None if the node is not registered.
  [[nodiscard]] std::optional<std::set<std::pair<JobKey, AttemptId>>> held_on(
      const std::string& node) const;
  [[nodiscard]] bool takes_work(const std::string& node) const { return reports_.takes_work(node); }

 private:
  using Key = std::pair<JobKey, AttemptId>;
  struct Held {
    Place place;
    DecisionId command;  // The last one.
    bool confirmed = false;
    bool released = false;
    std::optional<Step> step;  // Of the migration that it owes an answer to.
    bool step_done = false;
    bool step_refused = false;
    bool in_cutover = false;          // Of a source.
    AttemptId source;                 // Of a target.
    std::optional<Duration> doubted;  // When a list first differed from it.
  };

  void take_job_event(const Event& event);
  void take_step_ack(const Key& key, const Ack& ack);
  void take_step(const Migrate& migrate, DecisionId id);
  void take_status(const Status& status);
  void take_effect(const Effect& effect);
  void take_reports(const Tick& tick);
  void take_unasked(const Effect& effect, AttemptId id, bool freed);
  void take_stray(const Release& release);
  void vacate(const std::string& node);
  void take_release(const Release& release, DecisionId id);
  void take_place(const Place& place, DecisionId id);
  void check_suits(const Place& place);
  void check_room(const Place& place);

  std::map<std::string, NodeSpec> nodes_;
  std::map<std::string, BitsPerSecond> shared_links_;
  std::map<Key, Held> held_;
  std::map<JobKey, JobStatus> statuses_;
  std::map<JobKey, bool> migratable_;
  ReportAuditor reports_;
  std::set<std::pair<std::string, Key>> given_up_;  // On the nodes that this tick has lost.
  std::map<std::string, WallTime> removals_;
  std::map<std::string, WallTime> described_;
  std::uint64_t tick_ = 0;
};

}  // namespace weir::test
