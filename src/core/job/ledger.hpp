// A job's part of the ledger: its tasks, their attempts and its status.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/job/holdings.hpp"
#include "core/model/effect.hpp"

namespace weir {

enum class TaskPhase : std::uint8_t { waiting, backing_off, placing, running, ended };

std::string_view to_text(TaskPhase phase);

struct Task {
  TaskPhase phase = TaskPhase::waiting;
  bool failed = false;
  std::int32_t attempts = 0;  // So far. While it is placing or running, the last one is live.
  std::int32_t setbacks = 0;  // Refusals and time-outs since it last ran.
  std::int32_t leg = 0;       // Of the live attempt: where it runs.
  EngineTime resume;          // While it is backing off.
  std::int32_t failures = 0;  // Attempts that ended, and that count against it.
  std::string home;           // Of a stateful task or a daemon's: the only node that will do.
  EngineTime left;            // When it last ran there.

  WEIR_FIELDS(phase, failed, attempts, setbacks, leg, resume, failures, home, left)
};

/// One leg of an attempt. It lasts as long as its booking, which can be longer than its task needs.
struct Attempt {
  std::string cluster;
  std::string node;
  std::shared_ptr<const JobSpec> job;  // As it was placed.
  std::optional<EngineTime> deadline;  // While a command for it is unanswered.
  std::int32_t releases = 0;           // How often its `release` has been sent.
  ReleaseCause cause = ReleaseCause::cancelled;
  std::string message;  // Of the `release` or the step.
  /// Set on the leg that owes an answer to a migration's `step`, which was sent `sends` times.
  std::shared_ptr<const Move> move;
  Step step = Step::precopy;
  std::int32_t sends = 0;
  std::int32_t aborts = 0;  // Of migrations from this leg.
  EngineTime since;         // When its task was confirmed or, until then, placed.

  /// Whether it is only waiting for the ack that frees it.
  [[nodiscard]] bool given_up() const { return releases > 0 || (move && step >= Step::release); }

  WEIR_FIELDS(cluster, node, job, deadline, releases, cause, message, move, step, sends, aborts,
              since)
};

/// Whether a task that was placed as one needs no replacing to be the other.
inline bool same_tasks(const JobSpec& one, const JobSpec& other) {
  return &one == &other ||
         (one.demand == other.demand && one.layout == other.layout && one.spec == other.spec);
}

class JobLedger {
 public:
  /// The first effect is a JobSet. `now` is the time of the effect's tick.
  void apply(const Effect& effect, EngineTime now);

  [[nodiscard]] const std::shared_ptr<const JobSpec>& spec() const { return spec_; }
  /// Tasks from `rows()` on have never been touched, and take no memory.
  [[nodiscard]] std::int32_t rows() const { return static_cast<std::int32_t>(tasks_.size()); }
  /// Its number of tasks. A daemon has a row for each node that it has had at once.
  [[nodiscard]] std::int32_t size() const {
    return spec_->kind == JobKind::daemon ? rows() : spec_->tasks;
  }
  [[nodiscard]] Task task(std::int32_t index) const;
  [[nodiscard]] std::int32_t live() const {
    return count(TaskPhase::placing) + count(TaskPhase::running);
  }
  [[nodiscard]] std::int32_t count(TaskPhase phase) const;
  [[nodiscard]] std::int32_t failed() const { return failed_; }
  [[nodiscard]] const std::map<AttemptId, Attempt>& attempts() const { return attempts_; }

  /// Set once the job wants no more places; it never changes afterwards.
  [[nodiscard]] std::optional<JobState> outcome() const;
  [[nodiscard]] const std::optional<JobStatus>& status() const { return status_; }
  [[nodiscard]] bool retired() const { return retired_; }
  /// When it was admitted, or last had a task running.
  [[nodiscard]] EngineTime idle_since() const { return idle_since_; }
  /// Nodes that refused it or did not answer, the latest last.
  [[nodiscard]] const std::vector<std::string>& avoid() const { return avoid_; }
  [[nodiscard]] const std::string& last_setback() const { return last_setback_; }
  [[nodiscard]] const std::string& first_error() const { return first_error_; }

  /// Since when it has had a task waiting, and none placed.
  [[nodiscard]] EngineTime waiting_since() const { return waiting_since_; }
  [[nodiscard]] std::optional<EngineTime> last_refusal() const { return last_refusal_; }
  [[nodiscard]] const Holdings& holdings() const { return holdings_; }
  [[nodiscard]] const std::set<JobKey>& awaited_parents() const { return awaited_parents_; }
  [[nodiscard]] const Upgrade& upgrade() const { return upgrade_; }
  /// What a rollback goes back to, or null.
  [[nodiscard]] const JobSpec* previous() const { return previous_ ? previous_->get() : nullptr; }

  // Of a daemon.
  [[nodiscard]] const std::map<std::string, std::int32_t>& tasks_by_home() const {
    return tasks_by_home_;
  }
  [[nodiscard]] std::int32_t first_vacancy() const {
    return vacancies_.empty() ? rows() : *vacancies_.begin();
  }
  /// The stateful tasks that are not placed and have a home, by when they left it.
  [[nodiscard]] const std::set<std::pair<EngineTime, std::int32_t>>& away() const { return away_; }

  /// Why each task that is outside its limits stays where it is.
  [[nodiscard]] const std::map<AttemptId, std::string>& stuck() const { return stuck_; }

  /// The earliest deadline of a command, or end of a back-off (attempt 0).
  using Timer = std::pair<EngineTime, AttemptId>;
  [[nodiscard]] std::optional<Timer> first_timer() const;

  /// The rows that have begun or ceased to wait since the last call.
  std::vector<std::int32_t> take_changed_rows() { return std::exchange(changed_rows_, {}); }

  [[nodiscard]] std::string describe() const;

  WEIR_FIELDS(spec_, tasks_, counts_, failed_, attempts_, stuck_, closed_, status_, idle_since_,
              avoid_, last_setback_, first_error_, waiting_since_, succeeded_parents_, upgrade_,
              previous_, last_refusal_)
  /// Also counts every row as changed, so that the queue hears of them all.
  void reindex();

 private:
  void change(const Effect& effect, EngineTime now);
  /// Counts the attempt, with all its legs, into the holdings or out of them.
  void hold(AttemptId attempt, std::int64_t sign);
  /// Enters the row in the indices that go by its home, or takes it out.
  void index_home(std::int32_t index, bool present);
  void set_home(const HomeSet& set, EngineTime now);
  void list_parents();
  void set_spec(const std::shared_ptr<const JobSpec>& spec, EngineTime now);
  Task& move_task(std::int32_t index, TaskPhase phase, EngineTime now);
  void set_deadline(AttemptId id, std::optional<EngineTime> deadline);
  void confirm(AttemptId leg, EngineTime now);
  void migrate(const Migrated& migrated, const std::string& cluster, EngineTime now);
  void back_off(const BackedOff& backed_off, EngineTime now);
  void end_tasks(const TasksEnded& ended, EngineTime now);
  std::int32_t& counter(TaskPhase phase) { return counts_.at(static_cast<std::size_t>(phase)); }

  std::shared_ptr<const JobSpec> spec_;
  /// Rows past the job's size stay after it shrinks, so that attempt numbers never repeat.
  std::vector<Task> tasks_;
  std::array<std::int32_t, static_cast<std::size_t>(TaskPhase::ended) + 1> counts_{};
  std::int32_t failed_ = 0;
  std::map<AttemptId, Attempt> attempts_;
  std::map<AttemptId, std::string> stuck_;
  std::set<Timer> timers_;
  std::optional<JobState> closed_;
  std::optional<JobStatus> status_;
  bool retired_ = false;
  EngineTime idle_since_;
  std::vector<std::string> avoid_;
  std::string last_setback_;
  std::string first_error_;
  EngineTime waiting_since_;
  std::set<JobKey> succeeded_parents_;
  Upgrade upgrade_;
  std::optional<std::shared_ptr<const JobSpec>> previous_;
  std::optional<EngineTime> last_refusal_;

  // These follow from the rest.
  std::vector<std::int32_t> changed_rows_;
  Holdings holdings_;
  std::set<JobKey> awaited_parents_;
  std::map<std::string, std::int32_t> tasks_by_home_;
  std::set<std::int32_t> vacancies_;
  std::set<std::pair<EngineTime, std::int32_t>> away_;
};

}  // namespace weir
