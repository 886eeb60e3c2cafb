#include "core/job/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/job/pauses.hpp"
#include "core/job/scaling.hpp"
#include "core/job/status.hpp"
#include "core/lending/calendar.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"
#include "core/placement/miss.hpp"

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
  if (request.mode == JobRequest::Mode::view) {
    return {.view = &ledger_};
  }
  if (request.image) {
    ledger_ = std::move(*request.image);
    ledger_.reindex();
  }
  context_ = &request.context;
  slow_start_ = false;
  evicted_.reset();
  // Others' effects stand in the journal before all that the job decides here.
  for (const bool effects : {true, false}) {
    for (const JobInput& input : request.inputs) {
      if (std::holds_alternative<Effect>(input) == effects) {
        take(input);
      }
    }
  }
  if (!reply_.refused.empty() && reply_.refused.size() == request.inputs.size() && !request.due) {
    reply_.untouched = true;
    return std::exchange(reply_, {});
  }
  if (request.mode == JobRequest::Mode::live) {
    fire_timers();  // After the inputs: an ack that comes at the deadline is in time.
    const bool outdated = request.verdict && stop_if_unplaceable(*request.verdict);
    advance_upgrade();
    mend_gang();
    settle(outdated ? std::nullopt : request.verdict);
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
                 [&](const ParentEnded& ended) { hear_of_parent(ended); },
                 [&](const NodeMatch& match) { follow_node(match); },
                 [&](const Resize& wanted) { resize(wanted.tasks); },
                 [&](const JobEvent& routed) {
                   const auto& payload = routed.event->payload;
                   if (routed.job) {
                     update(routed.job, routed.index);
                   } else if (const auto* finished = std::get_if<Finish>(&payload)) {
                     finish(*finished, routed.index);
                   } else if (std::holds_alternative<Rollback>(payload)) {
                     roll_back(routed.index);
                   } else {
                     cancel();
                   }
                 },
             },
             input);
}

/// A service that scales keeps the tasks that it has, as far as its new bounds allow.
void Job::update(std::shared_ptr<const JobSpec> job, std::size_t index) {
  if (const auto outcome = ledger_.outcome()) {
    reply_.refused.push_back(refuse_ended_run(index, job->key, *outcome));
    return;
  }
  change_to(job->scale && ledger_.spec()->scale ? with_tasks(*job, ledger_.spec()->tasks)
                                                : std::move(job));
}

void Job::resize(std::int32_t tasks) {
  if (!ledger_.outcome() && ledger_.spec()->scale) {
    change_to(with_tasks(*ledger_.spec(), tasks));
  }
}

/// The running attempts of a batch job keep what they booked. Those of other work are upgraded.
void Job::change_to(const std::shared_ptr<const JobSpec>& job) {
  if (*job == *ledger_.spec()) {
    return;
  }
  for (std::int32_t task = job->tasks; job->kind != JobKind::daemon && task < ledger_.rows();
       ++task) {
    if (const auto live = live_attempt(task)) {
      stop_attempt(*live,
                   {ReleaseCause::resized, "the job now has " + count_of(job->tasks, "task")});
    }
    if (const TaskPhase phase = ledger_.task(task).phase;
        phase != TaskPhase::waiting && phase != TaskPhase::ended) {
      emit(Requeued{task});
    }
  }
  // A migration goes by the job as it was placed, which other rules may have bound.
  const auto ruled_alike = [&](const JobSpec& other) {
    return context_->policy->rules.empty() ||
           (other.pool == job->pool && other.labels == job->labels);
  };
  if (job->migratable != ledger_.spec()->migratable || !ruled_alike(*ledger_.spec())) {
    for (const auto& [id, attempt] : ledger_.attempts()) {
      emit(MigratableSet{id, job->migratable && ruled_alike(*attempt.job)}, attempt.cluster);
    }
  }
  const bool upgrades = job->restarts() && !same_tasks(*job, *ledger_.spec());
  const bool revives = !ledger_.spec()->restarts() && job->restarts();
  emit(JobSet{job});
  for (std::int32_t task = 0; revives && task < ledger_.rows(); ++task) {
    if (ledger_.task(task).phase == TaskPhase::ended) {
      emit(Requeued{task});
    }
  }
  if (upgrades) {
    begin_upgrade(false);
  } else if (!job->restarts() && ledger_.upgrade() != Upgrade{}) {
    emit(UpgradeSet{});
  }
}

void Job::cancel() {
  if (ledger_.outcome()) {
    return;
  }
  stop_all({ReleaseCause::cancelled, "the job was cancelled"});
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
      back_off(answer.attempt.task, attempt, ledger_.task(answer.attempt.task).setbacks,
               "refused it: " + ack.error);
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
  if (loss.cause && (loss.grace > Duration{} || ledger_.spec()->supervised)) {
    evicted_ = {*loss.cause, loss.message, loss.grace};
  }
  if (const Attempt* commanded = attempt->move ? attempt : migration_from(loss.attempt)) {
    lose_end(*commanded, loss);
    return;
  }
  const bool live = attempt->releases == 0;
  if (!loss.cause) {
    emit(Freed{loss.attempt}, attempt->cluster);
  } else if (live) {
    withdraw(loss.attempt, {*loss.cause, loss.message, loss.grace});
  }
  if (live) {
    requeue(loss.attempt.task, loss.message);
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
    back_off(id.task, attempt, ledger_.task(id.task).setbacks, "did not answer within " + timeout);
  }
  const EngineTime too_long_ago = context_->now.engine - context_->policy->placement.home_wait;
  while (!ledger_.away().empty() && ledger_.away().begin()->first <= too_long_ago) {
    emit(HomeSet{ledger_.away().begin()->second, {}});
  }
}

void Job::settle(const std::optional<JobStatus>& verdict) {
  std::optional<JobStatus> status = status_of(ledger_, verdict);
  if (!status) {
    return;
  }
  // Once others have been evicted for it, it is not dropped.
  if (drop_time().value_or(EngineTime::max()) <= context_->now.engine &&
      status->reason != Reason::preempting && replacing(ledger_) == 0) {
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
  reply_.wake = next_wake();
  reply_.holdings = ledger_.holdings();
  const std::vector<std::int32_t> changed = ledger_.take_changed_rows();
  if (ledger_.outcome()) {
    return;
  }
  const bool daemon = ledger_.spec()->kind == JobKind::daemon;
  reply_.homeless = ledger_.count(TaskPhase::ended) == ledger_.size();
  Wants& wants =
      reply_.wants.emplace(Wants{.job = ledger_.spec(),
                                 .first_untouched = daemon ? limits::tasks_per_job : ledger_.rows(),
                                 .together = needed_together(ledger_),
                                 .avoid = ledger_.avoid(),
                                 .anchors = anchors(ledger_),
                                 .gated = !ledger_.awaited_parents().empty(),
                                 .since = ledger_.waiting_since(),
                                 .refused = ledger_.last_refusal(),
                                 .replacing = replacing(ledger_),
                                 .unplaceable = unplaceable(ledger_),
                                 .drop = drop_time(),
                                 .backing_off = ledger_.count(TaskPhase::backing_off)});
  if (keeps_to_one_cluster(*wants.job)) {
    const auto& attempts = ledger_.attempts();
    const auto live =
        std::ranges::find_if(attempts, [](const auto& entry) { return !entry.second.given_up(); });
    wants.cluster = live != attempts.end() ? live->second.cluster : "";
  }
  wants.cluster = wants.job->cluster.empty() ? wants.cluster : wants.job->cluster;
  for (const std::int32_t index : changed) {
    const Task task = ledger_.task(index);
    const bool waits = task.phase == TaskPhase::waiting && index < ledger_.size();
    wants.changes.push_back({index, waits ? task.attempts + 1 : 0});
    if (waits && !task.home.empty()) {
      wants.homes[index] = task.home;
    }
  }
}

std::optional<EngineTime> Job::next_wake() const {
  std::optional<EngineTime> wake;
  const auto consider = [&](std::optional<EngineTime> time) {
    wake = time && wake ? std::min(time, wake) : std::max(time, wake);
  };
  if (const auto timer = ledger_.first_timer()) {
    consider(timer->first);
  }
  // A job whose drop is overdue is in the queue, and is dropped when it hears its verdict.
  if (drop_time() > context_->now.engine) {
    consider(drop_time());
  }
  if (!ledger_.away().empty()) {
    consider(ledger_.away().begin()->first + context_->policy->placement.home_wait);
  }
  if (upgrades_now()) {
    consider(batch_ready_time());
  }
  return wake;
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
  if (!max_wait || ledger_.outcome() || ledger_.live() > 0 || !ledger_.awaited_parents().empty()) {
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
  const bool graceful = why.cause == ReleaseCause::preempted || why.cause == ReleaseCause::upgraded;
  Duration grace = graceful ? context_->policy->preemption.grace : why.grace;
  if (why.cause == ReleaseCause::preempted && attempt.job->kind == JobKind::batch) {
    grace = std::min(grace, shortest_grace(*context_->policy, attempt.cluster) / 2);
  }
  emit(Withdrawn{id, attempt.node, why.cause, std::move(why.message),
                 context_->now.engine + grace + pause, grace},
       attempt.cluster);
}

void Job::stop_all(const Why& why) {
  for (std::int32_t task = 0; task < ledger_.rows(); ++task) {
    if (const auto live = live_attempt(task)) {
      stop_attempt(*live, why);
    }
  }
}

void Job::restart(std::int32_t task, const Why& why) {
  if (const auto live = live_attempt(task)) {
    stop_attempt(*live, why);
    requeue(task, why.message);
  }
}

void Job::emit(Change change, std::string cluster) {
  reply_.effects.push_back({ledger_.spec()->key, std::move(cluster), std::move(change)});
  ledger_.apply(reply_.effects.back(), context_->now.engine);
}

}  // namespace weir
