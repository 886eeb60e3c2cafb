#include "core/job/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/job/pauses.hpp"
#include "core/job/status.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

RefusedEvent refuse_ended_run(std::size_t index, const JobKey& job, JobState outcome) {
  return {index, job, "submit.run",
          fmt::format("{} has already ended as {}; give a new `run` to run it again", to_text(job),
                      to_text(outcome))};
}

JobReply Job::handle(const JobRequest& request) {
  if (request.mode == JobRequest::Mode::inspect) {
    return {.ledger = ledger_.describe()};
  }
  if (request.mode == JobRequest::Mode::save) {
    return {.image = std::make_shared<JobLedger>(ledger_)};
  }
  if (request.image) {
    ledger_ = *request.image;
    ledger_.reindex();
  }
  context_ = &request.context;
  slow_start_ = false;
  for (const JobInput& input : request.inputs) {
    take(input);
  }
  if (request.mode == JobRequest::Mode::live) {
    fire_timers();  // After the inputs: an ack that comes at the deadline is in time.
    settle(request.verdict);
  }
  summarise();
  context_ = nullptr;
  return std::exchange(reply_, {});
}

void Job::take(const JobInput& input) {
  std::visit(Overloaded{
                 [&](const Effect& effect) { ledger_.apply(effect, context_->now.engine); },
                 [&](const Answer& given) { answer(given); },
                 [&](const Loss& loss) { lose(loss); },
                 [&](const Finding& finding) { take_finding(finding); },
                 [&](const JobEvent& routed) {
                   const auto& payload = routed.event->payload;
                   if (routed.job) {
                     update(routed.job, routed.index);
                   } else if (const auto* finished = std::get_if<Finish>(&payload)) {
                     finish(*finished, routed.index);
                   } else {
                     cancel();
                   }
                 },
             },
             input);
}

/// Running attempts keep what they booked; a new demand applies from the next placement.
void Job::update(const std::shared_ptr<const JobSpec>& job, std::size_t index) {
  if (const auto outcome = ledger_.outcome()) {
    reply_.refused.push_back(refuse_ended_run(index, job->key, *outcome));
    return;
  }
  if (*job == *ledger_.spec()) {
    return;
  }
  for (std::int32_t task = job->tasks; task < ledger_.rows(); ++task) {
    if (const auto live = live_attempt(task)) {
      stop_attempt(*live,
                   {ReleaseCause::resized, fmt::format("the job now has {} tasks", job->tasks)});
    }
    if (const TaskPhase phase = ledger_.task(task).phase;
        phase != TaskPhase::waiting && phase != TaskPhase::ended) {
      emit(Requeued{task});
    }
  }
  if (job->migratable != ledger_.spec()->migratable) {
    for (const auto& [id, attempt] : ledger_.attempts()) {
      emit(MigratableSet{id, job->migratable}, attempt.cluster);
    }
  }
  emit(JobSet{job});
}

void Job::finish(const Finish& finish, std::size_t index) {
  if (ledger_.outcome()) {
    return;
  }
  const JobSpec& job = *ledger_.spec();
  if (!finish.task && finish.attempt) {
    for (std::int32_t task = 0; task < std::min(ledger_.rows(), job.tasks); ++task) {
      finish_task(task, finish);
    }
  } else if (!finish.task) {
    for (std::int32_t task = 0; task < ledger_.rows(); ++task) {
      if (const auto live = live_attempt(task)) {
        end_attempt(*live);
      }
    }
    emit(TasksEnded{std::nullopt, finish.error});
  } else if (*finish.task < job.tasks) {
    finish_task(*finish.task, finish);
  } else if (*finish.task >= ledger_.rows()) {
    reply_.refused.push_back({index, job.key, "finish.task",
                              fmt::format("{} has no task {}: its tasks are 0 to {}",
                                          to_text(job.key), *finish.task, job.tasks - 1)});
  }
}

void Job::finish_task(std::int32_t index, const Finish& finish) {
  const Task task = ledger_.task(index);
  if (task.phase == TaskPhase::ended || finish.attempt.value_or(task.attempts) != task.attempts) {
    return;
  }
  if (const auto live = live_attempt(index)) {
    end_attempt(*live);
  } else if (task.attempts > 0 && !finish.error.empty()) {
    // An attempt that Weir had given up on can still succeed. If it fails, that is no news.
    return;
  }
  emit(TasksEnded{index, finish.error});
}

void Job::cancel() {
  if (ledger_.outcome()) {
    return;
  }
  for (std::int32_t task = 0; task < ledger_.rows(); ++task) {
    if (const auto live = live_attempt(task)) {
      stop_attempt(*live, {ReleaseCause::cancelled, "the job was cancelled"});
    }
  }
  emit(JobClosed{JobState::cancelled});
}

void Job::answer(const Answer& answer) {
  // An earlier event of this tick may have answered or replaced the command.
  const Attempt* found = lookup(ledger_.attempts(), answer.attempt);
  if (found == nullptr || !found->deadline || answer.to_release != (found->releases > 0) ||
      answer.step != (found->move ? std::optional{found->step} : std::nullopt)) {
    return;
  }
  if (found->move) {
    answer_step(*found, *answer.ack);
    return;
  }
  const Attempt attempt = *found;
  const Ack& ack = *answer.ack;
  if (!ack.error.empty()) {
    if (!answer.to_release) {  // A refused release stays booked, and is repeated when due.
      emit(Freed{answer.attempt}, attempt.cluster);
      back_off(answer.attempt.task, attempt.node, "refused it: " + ack.error);
    }
  } else if (ack.pending) {
    slow_start_ |= !answer.to_release;
    emit(Extended{answer.attempt, context_->now.engine + context_->policy->placement.ack_timeout});
  } else if (answer.to_release) {
    emit(Freed{answer.attempt}, attempt.cluster);
  } else {
    emit(Confirmed{answer.attempt}, attempt.cluster);
  }
}

void Job::lose(const Loss& loss) {
  const Attempt* attempt = lookup(ledger_.attempts(), loss.attempt);
  if (attempt == nullptr) {
    return;
  }
  if (const Attempt* commanded = attempt->move ? attempt : migration_from(loss.attempt)) {
    lose_end(*commanded, loss);
    return;
  }
  const bool live = attempt->releases == 0;
  if (!loss.cause) {
    emit(Freed{loss.attempt}, attempt->cluster);
  } else if (live) {
    withdraw(loss.attempt, {*loss.cause, loss.message});
  }
  if (live) {
    emit(Requeued{loss.attempt.task});
  }
}

void Job::fire_timers() {
  for (auto timer = ledger_.first_timer(); timer && timer->first <= context_->now.engine;
       timer = ledger_.first_timer()) {
    const AttemptId id = timer->second;
    if (id.attempt == 0) {
      emit(Requeued{id.task});
      continue;
    }
    const Attempt attempt = ledger_.attempts().at(id);
    if (attempt.move) {
      time_out_step(attempt);
      continue;
    }
    if (attempt.releases > 0) {
      withdraw(id, {attempt.cause, attempt.message});
      continue;
    }
    // Silence is not refusal: the node may yet start the task, so the booking stays.
    const std::string timeout = to_text(context_->policy->placement.ack_timeout);
    withdraw(id, {ReleaseCause::timed_out, "the place was not acked within " + timeout});
    back_off(id.task, attempt.node, "did not answer within " + timeout);
  }
}

void Job::settle(const std::optional<JobStatus>& verdict) {
  std::optional<JobStatus> status = status_of(ledger_, verdict);
  if (!status) {
    return;
  }
  if (drop_time().value_or(EngineTime::max()) <= context_->now.engine) {
    status->state = JobState::dropped;
    status->message =
        fmt::format("had no place within its max_wait of {}: {}",
                    to_text(ledger_.spec()->max_wait.value_or(Duration{})), status->message);
    emit(JobClosed{JobState::dropped});
  }

  // A `place` says by itself that a job is starting. A status repeats that only where it would
  // otherwise be wrong for long: the job was running, or the node is slow.
  const std::optional<JobStatus>& last = ledger_.status();
  const bool news = !last || last->state != status->state || last->reason != status->reason;
  const bool implied = status->reason == Reason::starting && !slow_start_ &&
                       (!last || last->state == JobState::waiting);
  if (news && !implied) {
    emit(StatusSet{*status});
  }
  if (const auto outcome = ledger_.outcome(); outcome && ledger_.attempts().empty()) {
    emit(JobRetired{*outcome});
  }
}

void Job::summarise() {
  reply_.retired = ledger_.retired();
  if (reply_.retired) {
    return;  // Its actor ends, so nothing may wake it.
  }
  if (const auto timer = ledger_.first_timer()) {
    reply_.wake = timer->first;
  }
  // A job whose drop is overdue is in the queue, and is dropped when it hears its verdict.
  if (const auto drop = drop_time(); drop && *drop > context_->now.engine) {
    reply_.wake = std::min(*drop, reply_.wake.value_or(*drop));
  }

  const std::vector<std::int32_t> changed = ledger_.take_changed_rows();
  if (ledger_.outcome()) {
    return;
  }
  Wants& wants = reply_.wants.emplace(Wants{.job = ledger_.spec(),
                                            .first_untouched = ledger_.rows(),
                                            .together = needed_together(ledger_),
                                            .avoid = ledger_.avoid()});
  if (wants.job->min_tasks > 1) {
    const auto& attempts = ledger_.attempts();
    const auto live =
        std::ranges::find_if(attempts, [](const auto& entry) { return !entry.second.given_up(); });
    wants.cluster = live != attempts.end() ? live->second.cluster : "";
  }
  for (const std::int32_t index : changed) {
    const Task task = ledger_.task(index);
    const bool waits = task.phase == TaskPhase::waiting && index < wants.job->tasks;
    wants.changes.push_back({index, waits ? task.attempts + 1 : 0});
  }
}

std::optional<AttemptId> Job::live_attempt(std::int32_t task) const {
  const Task row = ledger_.task(task);
  if (row.phase != TaskPhase::placing && row.phase != TaskPhase::running) {
    return std::nullopt;
  }
  return AttemptId{task, row.attempts, row.leg};
}

std::optional<EngineTime> Job::drop_time() const {
  const std::optional<Duration> max_wait = ledger_.spec()->max_wait;
  if (!max_wait || ledger_.outcome() ||
      ledger_.count(TaskPhase::placing) + ledger_.count(TaskPhase::running) > 0) {
    return std::nullopt;
  }
  return ledger_.idle_since() + *max_wait;
}

/// For work that is reported to have ended.
void Job::end_attempt(AttemptId id) {
  if (const Attempt* target = migration_from(id)) {
    advance(*target, SagaInput::finished, {ReleaseCause::finished, "the task has finished"});
  } else if (ledger_.task(id.task).phase == TaskPhase::running) {
    emit(Freed{id}, ledger_.attempts().at(id).cluster);
  } else {
    withdraw(id, {ReleaseCause::finished, "the task finished before its place was acked"});
  }
}

/// For work that is no longer wanted.
void Job::stop_attempt(AttemptId id, const Why& why) {
  if (const Attempt* target = migration_from(id)) {
    advance(*target, SagaInput::cancelled, why);
  } else {
    withdraw(id, why);
  }
}

void Job::withdraw(AttemptId id, Why why) {
  const Attempt& attempt = ledger_.attempts().at(id);
  const Duration pause = repeat_pause(context_->policy->placement.ack_timeout, attempt.releases);
  emit(Withdrawn{id, attempt.node, why.cause, std::move(why.message), context_->now.engine + pause},
       attempt.cluster);
}

void Job::back_off(std::int32_t task, const std::string& node, const std::string& why) {
  const PlacementPolicy& policy = context_->policy->placement;
  const Duration pause = doubled(policy.backoff, ledger_.task(task).setbacks, policy.max_backoff);
  emit(BackedOff{task, context_->now.engine + pause, node,
                 fmt::format("the next attempt is in {}; node {} {}", to_text(pause), node, why)});
}

void Job::emit(Change change, std::string cluster) {
  reply_.effects.push_back({ledger_.spec()->key, std::move(cluster), std::move(change)});
  ledger_.apply(reply_.effects.back(), context_->now.engine);
}

}  // namespace weir
