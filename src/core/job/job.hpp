// The state of a job actor: it decides what each event, answer and timer means for its tasks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/job/ledger.hpp"
#include "core/job/messages.hpp"
#include "core/migration/saga.hpp"

namespace weir {

class Job {
 public:
  JobReply handle(const JobRequest& request);
  [[nodiscard]] const JobLedger& ledger() const { return ledger_; }

 private:
  /// For a `release`, and its message also for an ABORT.
  struct Why {
    ReleaseCause cause = ReleaseCause::migration_failed;
    std::string message;
    Duration grace{};
  };

  void take(const JobInput& input);
  void update(std::shared_ptr<const JobSpec> job, std::size_t index);
  void resize(std::int32_t tasks);
  void change_to(const std::shared_ptr<const JobSpec>& job);
  void cancel();
  void answer(const Answer& answer);
  void lose(const Loss& loss);
  void fire_timers();
  void settle(const std::optional<JobStatus>& verdict);
  void summarise();
  [[nodiscard]] std::optional<EngineTime> next_wake() const;

  /// The attempt that a placing or running task is on.
  [[nodiscard]] std::optional<AttemptId> live_attempt(std::int32_t task) const;
  [[nodiscard]] std::optional<EngineTime> drop_time() const;
  void end_attempt(AttemptId id);
  void stop_attempt(AttemptId id, const Why& why);
  void withdraw(AttemptId id, Why why);
  void stop_all(const Why& why);
  /// Releases the task's live attempt, if it has one, and lets it wait again.
  void restart(std::int32_t task, const Why& why);
  void emit(Change change, std::string cluster = {});

  // In job_failures.cpp.
  void finish(const Finish& finish, std::size_t index);
  void finish_task(std::int32_t index, const Finish& finish);
  void try_again(std::int32_t task, const Attempt& attempt, const std::string& why);
  /// The pause doubles with each `earlier` one.
  void back_off(std::int32_t task, const Attempt& attempt, std::int32_t earlier,
                const std::string& why);
  /// For a task that has lost its place. A supervised one that has run ends.
  void requeue(std::int32_t task, const std::string& why);
  void mend_gang();
  void mend_supervised_gang();

  // In job_upgrade.cpp.
  void begin_upgrade(bool rollback);
  void roll_back(std::size_t index);
  void restore_previous();
  void count_against_upgrade(const JobSpec& failed, std::string error, bool hopeless = false);
  /// Returns whether it has stopped an upgrade.
  bool stop_if_unplaceable(const JobStatus& verdict);
  [[nodiscard]] bool upgrades_now() const;
  void advance_upgrade();
  [[nodiscard]] bool is_outdated(std::int32_t task) const;
  /// When the batch will have run for `min_ready`; none while a task of it does not run.
  [[nodiscard]] std::optional<EngineTime> batch_ready_time() const;

  // In job_news.cpp.
  void hear_of_parent(const ParentEnded& ended);
  void follow_node(const NodeMatch& match);

  // In job_migration.cpp. `commanded` is the leg that owes the answer to a step.
  /// The target of the migration that is under way from `source`, or null.
  [[nodiscard]] const Attempt* migration_from(AttemptId source) const;
  /// A live attempt's leg or, where its node has gone in a CUTOVER, that migration's target.
  [[nodiscard]] const Attempt& booked_leg(AttemptId live) const;
  void answer_step(const Attempt& commanded, const Ack& ack);
  void time_out_step(const Attempt& commanded);
  void lose_end(const Attempt& commanded, const Loss& loss);
  void advance(Attempt commanded, SagaInput input, const Why& why);
  void send_step(const Attempt& commanded, Step step, const std::string& message);

  // In job_findings.cpp.
  void take_finding(const Finding& finding);
  void vanish(AttemptId id, const std::string& node);

  JobLedger ledger_;

  // Of the request in progress.
  const Context* context_ = nullptr;
  bool slow_start_ = false;     // A node has said that it is still working on a `place`.
  std::optional<Why> evicted_;  // A task has lost its place, with time to save its work.
  JobReply reply_;
};

}  // namespace weir
