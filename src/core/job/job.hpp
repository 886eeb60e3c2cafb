// The state of a job actor: it decides what each event, answer and timer means for its tasks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/job/ledger.hpp"
#include "core/job/messages.hpp"

namespace weir {

class Job {
 public:
  JobReply handle(const JobRequest& request);

 private:
  void take(const JobInput& input);
  void update(const Submit& submit, std::size_t index);
  void finish(const Finish& finish, std::size_t index);
  void finish_task(std::int32_t index, const Finish& finish);
  void cancel();
  void answer(const Answer& answer);
  void lose(const Loss& loss);
  void fire_timers();
  void settle(const std::optional<JobStatus>& verdict);
  void summarise();

  /// The attempt that a placing or running task is on.
  [[nodiscard]] std::optional<AttemptId> live_attempt(std::int32_t task) const;
  [[nodiscard]] std::optional<EngineTime> drop_time() const;
  void end_attempt(AttemptId id);
  void withdraw(AttemptId id, ReleaseCause cause, std::string message);
  void back_off(std::int32_t task, const std::string& node, const std::string& why);
  void emit(Change change, std::string cluster = {});

  JobLedger ledger_;

  // Of the request in progress.
  const Context* context_ = nullptr;
  bool slow_start_ = false;  // A node has said that it is still working on a `place`.
  JobReply reply_;
};

}  // namespace weir
