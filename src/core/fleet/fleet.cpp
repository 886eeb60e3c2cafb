#include "core/fleet/fleet.hpp"

#include <algorithm>
#include <iterator>

namespace weir {

void Fleet::enter(std::shared_ptr<const Tick> tick) {
  tick_ = std::move(tick);
  context_.now = tick_->now;
  recorder_.open(tick_->number, tick_->now.engine);
  if (tick_->policy && *tick_->policy != *context_.policy) {
    context_.policy = std::make_shared<const Policy>(*tick_->policy);
    queue_.relieve(only(Relief::fleet));
    for (const auto& [cluster, nodes] : recorder_.ledger().clusters()) {
      recorder_.mail().clusters.try_emplace(cluster);
    }
  }
  // A restore leaves every class open. Replaying across it must try the same classes.
  if (std::exchange(epoch_, tick_->epoch) != tick_->epoch) {
    queue_.relieve(only(Relief::fleet));
  }
}

void Fleet::begin_tick(std::shared_ptr<const Tick> tick) {
  enter(std::move(tick));
  step_ = Step::wake_jobs;
}

void Fleet::begin_restore(std::shared_ptr<const Tick> tick, std::vector<Effect> effects) {
  enter(std::move(tick));
  restoring_ = std::move(effects);
  step_ = Step::restore_until_samples;
}

void Fleet::begin_inspection() {
  step_ = Step::inspect;
}

Round Fleet::next(Replies replies) {
  Round round;
  while (round.empty() && step_ != Step::done) {
    round = step(std::exchange(replies, {}));
    asked_jobs_.clear();
    asked_clusters_.clear();
    for (const auto& [job, request] : round.jobs) {
      asked_jobs_.push_back(job);
    }
    for (const auto& [cluster, request] : round.clusters) {
      asked_clusters_.push_back(cluster);
    }
  }
  return round;
}

Round Fleet::step(Replies replies) {
  if (step_ == Step::place) {
    return place(std::move(replies.clusters));
  }
  absorb(std::move(replies));
  const auto then = [&](Step following, Round round) {
    step_ = following;
    return round;
  };
  switch (step_) {
    case Step::wake_jobs:
      return then(Step::update_clusters, wake_jobs());
    case Step::update_clusters:
      return then(Step::tell_losses, update_clusters());
    case Step::tell_losses:
      return then(Step::return_bookings, post_to_jobs(JobRequest::Mode::live));
    case Step::return_bookings:
      return then(Step::begin_placing, {.clusters = post_to_clusters(false)});
    case Step::begin_placing:
      dispatcher_.begin(context_);
      return then(Step::place, {});
    case Step::close:
      router_.answer_pings(*tick_);
      break;
    case Step::restore_until_samples:
      return then(Step::restore_rest, restore_until_samples());
    case Step::restore_rest: {
      for (Effect& effect : std::exchange(restoring_, {})) {
        recorder_.restore(std::move(effect));
      }
      Round round = post_to_jobs(JobRequest::Mode::restore);
      round.clusters = post_to_clusters(true);
      return then(Step::end_restore, std::move(round));
    }
    case Step::inspect:
      return then(Step::end_inspection, inspect());
    case Step::place:
    case Step::end_restore:
    case Step::end_inspection:
    case Step::done:
      break;
  }
  return then(Step::done, {});
}

Round Fleet::wake_jobs() {
  const PlacementPolicy& policy = context_.policy->placement;
  const EngineTime now = context_.now.engine;
  if (const auto runs = recorder_.ledger().runs_to_forget(now - policy.remember_ended); runs > 0) {
    recorder_.record({.change = RunsForgotten{runs}}, Recorder::Author::fleet);
  }
  router_.route_job_events(
      *tick_, policy.max_waiting_jobs - static_cast<std::int64_t>(queue_.waiting_jobs()));
  for (auto timer = timers_.begin(); timer != timers_.end() && timer->first <= now; ++timer) {
    recorder_.mail().jobs.try_emplace(timer->second);
  }
  return post_to_jobs(JobRequest::Mode::live);
}

Round Fleet::update_clusters() {
  router_.route_topology(*tick_);
  if (router_.route_samples(*tick_)) {
    recorder_.record({.change = SamplesObserved{}}, Recorder::Author::fleet);
  }
  wake_stale_clusters();
  return {.clusters = post_to_clusters(false)};
}

/// Repeats for as long as there is work to grant; then the jobs hear of their places and verdicts.
Round Fleet::place(std::vector<ClusterReply> replies) {
  if (ClusterRequests requests = dispatcher_.next(std::move(replies)); !requests.empty()) {
    return {.clusters = std::move(requests)};
  }
  for (auto& [job, verdict] : queue_.take_verdicts()) {
    recorder_.mail().jobs[job].verdict = std::move(verdict);
  }
  step_ = Step::close;
  return post_to_jobs(JobRequest::Mode::live);
}

Round Fleet::restore_until_samples() {
  router_.observe(*tick_);
  const auto samples = std::ranges::find_if(restoring_, [](const Effect& effect) {
    return std::holds_alternative<SamplesObserved>(effect.change);
  });
  std::for_each(restoring_.begin(), samples,
                [&](Effect& effect) { recorder_.restore(std::move(effect)); });
  restoring_.erase(restoring_.begin(), samples);
  if (!restoring_.empty()) {
    router_.route_samples(*tick_);
  }
  wake_stale_clusters();
  return {.clusters = post_to_clusters(true)};
}

Round Fleet::inspect() {
  inspection_.ledger = recorder_.ledger().describe();
  for (const JobId job : recorder_.ledger().all_jobs()) {
    recorder_.mail().jobs.try_emplace(job);
  }
  Round round = post_to_jobs(JobRequest::Mode::inspect);
  for (const auto& [cluster, nodes] : recorder_.ledger().clusters()) {
    round.clusters.emplace_back(cluster, Inspect{});
  }
  return round;
}

Round Fleet::post_to_jobs(JobRequest::Mode mode) {
  Round round;
  round.jobs.reserve(recorder_.mail().jobs.size());
  for (auto& [job, request] : std::exchange(recorder_.mail().jobs, {})) {
    request.context = context_;
    request.mode = mode;
    round.jobs.emplace_back(job, std::move(request));
  }
  return round;
}

ClusterRequests Fleet::post_to_clusters(bool restoring) {
  ClusterRequests requests;
  for (auto& [cluster, update] : std::exchange(recorder_.mail().clusters, {})) {
    update.context = context_;
    update.restoring = restoring;
    requests.emplace_back(cluster, std::move(update));
  }
  return requests;
}

void Fleet::wake_stale_clusters() {
  for (const auto& [cluster, time] : next_stale_) {
    if (time <= context_.now.metrics) {
      recorder_.mail().clusters.try_emplace(cluster);
    }
  }
}

void Fleet::absorb(Replies replies) {
  for (std::size_t index = 0; index < replies.clusters.size(); ++index) {
    ClusterReply& reply = replies.clusters[index];
    if (step_ == Step::end_inspection) {
      inspection_.ledger += reply.inspection.ledger;
      std::ranges::move(reply.inspection.faults, std::back_inserter(inspection_.faults));
    } else {
      absorb_cluster(asked_clusters_[index], std::move(reply));
    }
  }
  for (std::size_t index = 0; index < replies.jobs.size(); ++index) {
    if (step_ == Step::end_inspection) {
      inspection_.ledger += replies.jobs[index].ledger;
    } else {
      absorb_job(asked_jobs_[index], std::move(replies.jobs[index]));
    }
  }
}

void Fleet::absorb_job(JobId job, JobReply reply) {
  for (Effect& effect : reply.effects) {
    recorder_.record(std::move(effect), Recorder::Author::job);
  }
  for (RefusedEvent& refused : reply.refused) {
    recorder_.refuse(std::move(refused));
  }
  if (const auto old = timer_of_.extract(job)) {
    timers_.erase({old.mapped(), job});
  }
  if (reply.wake) {
    timers_.emplace(*reply.wake, job);
    timer_of_[job] = *reply.wake;
  }
  // At the close a job only takes in what the queue already knows, unless it is dropped.
  if (step_ != Step::close || !reply.wants) {
    queue_.update(job, std::move(reply.wants));
  }
}

void Fleet::absorb_cluster(const std::string& cluster, ClusterReply reply) {
  for (Effect& effect : reply.effects) {
    recorder_.record(std::move(effect), Recorder::Author::cluster);
  }
  for (Loss& loss : reply.losses) {
    recorder_.mail().jobs[recorder_.ledger().id_of(loss.job)].inputs.emplace_back(std::move(loss));
  }
  queue_.relieve(reply.reliefs);
  if (reply.next_stale) {
    next_stale_[cluster] = *reply.next_stale;
  } else {
    next_stale_.erase(cluster);
  }
}

Outcome Fleet::take_outcome() {
  tick_.reset();
  Outcome outcome = recorder_.close();
  Wakeup& wakeup = outcome.wakeup;
  wakeup.at_once = queue_.has_work();
  if (!timers_.empty()) {
    wakeup.engine = timers_.begin()->first;
  }
  for (const auto& [cluster, time] : next_stale_) {
    wakeup.metrics = std::min(time, wakeup.metrics.value_or(time));
  }
  return outcome;
}

}  // namespace weir
