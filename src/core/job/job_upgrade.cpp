// The part of a job that replaces its running tasks, a batch at a time, after an update.
#include <fmt/format.h>

#include <algorithm>

#include "core/job/job.hpp"
#include "core/job/status.hpp"

namespace weir {

void Job::begin_upgrade(bool rollback) {
  const Upgrade& last = ledger_.upgrade();
  if (rollback || last.phase != UpgradePhase::none || ledger_.live() > 0) {
    // The last batch stays, so that no more tasks are down at once than it allows.
    emit(UpgradeSet{{UpgradePhase::rolling, rollback, last.batch}});
  }
  for (const std::int32_t task : ledger_.upgrade().batch) {
    if (ledger_.task(task).phase == TaskPhase::backing_off) {
      emit(Requeued{task});
    }
  }
}

void Job::roll_back(std::size_t index) {
  if (ledger_.outcome() || ledger_.upgrade().rollback) {
    return;
  }
  if (ledger_.previous() == nullptr || ledger_.spec()->kind == JobKind::batch) {
    const JobKey& key = ledger_.spec()->key;
    reply_.refused.push_back(
        {index, key, "rollback.job",
         fmt::format("{} has no earlier version to go back to", to_text(key))});
    return;
  }
  restore_previous();
}

void Job::restore_previous() {
  auto restored = std::make_shared<JobSpec>(*ledger_.spec());
  restored->demand = ledger_.previous()->demand;
  restored->layout = ledger_.previous()->layout;
  restored->spec = ledger_.previous()->spec;
  emit(JobSet{std::move(restored)});
  begin_upgrade(true);
}

void Job::count_against_upgrade(const JobSpec& failed, std::string error, bool hopeless) {
  Upgrade upgrade = ledger_.upgrade();
  if (upgrade.phase != UpgradePhase::rolling || !same_tasks(failed, *ledger_.spec())) {
    return;
  }
  const UpgradePlan plan = ledger_.spec()->upgrade;
  upgrade.error = std::move(error);
  if ((++upgrade.failures > plan.max_failures || hopeless) && !upgrade.rollback) {
    upgrade.phase = UpgradePhase::stopped;
  }
  emit(UpgradeSet{upgrade});
  if (upgrade.phase == UpgradePhase::stopped && plan.auto_rollback &&
      ledger_.previous() != nullptr) {
    emit(StatusSet{stopped_status(ledger_)});
    restore_previous();
  }
}

bool Job::stop_if_unplaceable(const JobStatus& verdict) {
  const bool stops = ledger_.upgrade().phase == UpgradePhase::rolling &&
                     !ledger_.upgrade().rollback && ledger_.spec()->kind != JobKind::daemon &&
                     (verdict.reason == Reason::too_large || verdict.reason == Reason::no_match ||
                      verdict.reason == Reason::forbidden);
  if (stops) {
    count_against_upgrade(*ledger_.spec(), "the new version " + verdict.message, true);
  }
  return stops;
}

bool Job::is_outdated(std::int32_t task) const {
  const auto live = live_attempt(task);
  return live && !same_tasks(*booked_leg(*live).job, *ledger_.spec());
}

std::optional<EngineTime> Job::batch_ready_time() const {
  EngineTime ready;
  for (const std::int32_t task : ledger_.upgrade().batch) {
    const TaskPhase phase = ledger_.task(task).phase;
    if (task >= ledger_.size() || phase == TaskPhase::ended) {
      continue;
    }
    // Among many nodes some are always out of use, and a daemon's upgrade must get past them.
    if (ledger_.spec()->kind == JobKind::daemon && phase == TaskPhase::waiting &&
        ledger_.count(phase) <= std::max(ledger_.size() / 10, 1)) {
      ready = std::max(ready, ledger_.task(task).left + context_->policy->placement.home_wait);
      continue;
    }
    if (phase != TaskPhase::running) {
      return std::nullopt;
    }
    const Attempt& attempt = booked_leg(live_attempt(task).value());
    ready = std::max(ready, attempt.since + ledger_.spec()->upgrade.min_ready);
  }
  return ready;
}

bool Job::upgrades_now() const {
  return ledger_.upgrade().phase == UpgradePhase::rolling && !ledger_.outcome() &&
         ledger_.awaited_parents().empty();
}

void Job::advance_upgrade() {
  if (!upgrades_now()) {
    return;
  }
  const auto replace_outdated = [&] {
    const Why why{ReleaseCause::upgraded, ledger_.upgrade().rollback
                                              ? "the job is being rolled back"
                                              : "the job is being upgraded"};
    for (const std::int32_t task : ledger_.upgrade().batch) {
      if (is_outdated(task)) {
        restart(task, why);
      }
    }
  };
  replace_outdated();
  if (batch_ready_time().value_or(EngineTime::max()) > context_->now.engine) {
    return;
  }
  Upgrade next = ledger_.upgrade();
  // It goes round from the last batch, so that the whole upgrade looks at each task about once.
  const std::int32_t first = next.batch.empty() ? 0 : next.batch.back() + 1;
  next.batch.clear();
  // A gang with too few tasks to spare would break, so it is replaced whole.
  const JobSpec& job = *ledger_.spec();
  const bool whole = job.min_tasks > 1 && ledger_.live() <= job.min_tasks;
  const std::int32_t spare = job.min_tasks > 1 ? ledger_.live() - job.min_tasks : job.upgrade.batch;
  const std::int32_t size = whole ? ledger_.live() : std::min(spare, job.upgrade.batch);
  for (std::int32_t step = 0; step < ledger_.rows() && std::ssize(next.batch) < size; ++step) {
    if (const std::int32_t task = (first + step) % ledger_.rows(); is_outdated(task)) {
      next.batch.push_back(task);
    }
  }
  if (next.batch.empty()) {
    next = {.rollback = next.rollback};
  }
  emit(UpgradeSet{std::move(next)});
  replace_outdated();
}

}  // namespace weir
