#include "core/fleet/fleet.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>

#include "core/fleet/pool_notices.hpp"

namespace weir {

void Fleet::set_policy(const Policy& policy) {
  const auto last = std::exchange(context_.policy, std::make_shared<const Policy>(policy));
  if (policy.pools != last->pools) {
    pools_before_ = accounts_.pools().tree();
    accounts_.set_pools(policy.pools);
  }
  if (std::tie(policy.pools, policy.leases, policy.rules, policy.overflow) !=
      std::tie(last->pools, last->leases, last->rules, last->overflow)) {
    queue_.regroup();
  }
  if (policy.placement.home_wait != last->placement.home_wait) {
    for (const auto& [time, job] : timers_) {
      recorder_.mail().jobs[job].due = true;
    }
  }
}

void Fleet::enter(std::shared_ptr<const Tick> tick) {
  tick_ = std::move(tick);
  pools_before_.reset();
  context_.tick = tick_->number;
  context_.now = tick_->now;
  recorder_.open(tick_->number, tick_->now.engine);
  recorder_.watch().enter(*tick_);
  context_.attention = recorder_.watch().now();
  if (tick_->policy && *tick_->policy != *context_.policy) {
    set_policy(*tick_->policy);
    plan_anew_ = true;
    dispatcher_.note_reliefs({}, only(Relief::fleet));
    for (const auto& [cluster, nodes] : recorder_.ledger().clusters()) {
      recorder_.mail().clusters.try_emplace(cluster);
    }
  }
  // A restore leaves every class open. Replaying across it must try the same classes.
  if (std::exchange(epoch_, tick_->epoch) != tick_->epoch || tick_->after_snapshot) {
    plan_anew_ = true;
    dispatcher_.note_reliefs({}, only(Relief::fleet));
  }
}

void Fleet::begin_tick(std::shared_ptr<const Tick> tick) {
  enter(std::move(tick));
  live_ = true;
  phase_ = Phase::wake_jobs;
}

void Fleet::begin_restore(std::shared_ptr<const Tick> tick, std::vector<Effect> effects) {
  enter(std::move(tick));
  live_ = false;
  restoring_ = std::move(effects);
  phase_ = Phase::restore_until_samples;
}

Round Fleet::next(Replies replies) {
  Round round;
  while (round.empty() && phase_ != Phase::done) {
    round = run_phase(std::exchange(replies, {}));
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

Round Fleet::run_phase(Replies replies) {
  if (phase_ == Phase::place) {
    return place(std::move(replies.clusters));
  }
  absorb(std::move(replies));
  const auto then = [&](Phase following, Round round) {
    phase_ = following;
    return round;
  };
  switch (phase_) {
    case Phase::wake_jobs:
      return then(Phase::update_clusters, wake_jobs());
    case Phase::update_clusters:
      return then(Phase::begin_placing, update_clusters());
    case Phase::begin_placing:
      if (Round round = deliver(); !round.empty()) {
        return round;
      }
      begin_placing();
      return then(Phase::place, {});
    case Phase::interlude: {
      Round round = deliver();
      return round.empty() ? then(Phase::place, {}) : round;
    }
    case Phase::close:
    case Phase::aftermath:
      if (Round round = deliver(); !round.empty()) {
        return then(Phase::aftermath, std::move(round));
      }
      dispatcher_.close();  // What was freed meanwhile is offered in the next tick.
      advocate_.end();
      carried_over_ = queue_.has_work();
      router_.answer_pings(*tick_);
      break;
    case Phase::restore_until_samples:
      return then(Phase::restore_rest, restore_until_samples());
    case Phase::restore_rest: {
      for (Effect& effect : std::exchange(restoring_, {})) {
        restore(std::move(effect));
      }
      Round round = post_to_jobs(JobRequest::Mode::restore);
      round.clusters = post_to_clusters(true);
      return then(Phase::end_restore, std::move(round));
    }
    case Phase::ask:
      return then(Phase::end_answer, std::exchange(question_, {}));
    case Phase::place:
    case Phase::end_restore:
    case Phase::end_answer:
    case Phase::done:
      break;
  }
  return then(Phase::done, {});
}

Round Fleet::wake_jobs() {
  const PlacementPolicy& policy = context_.policy->placement;
  const EngineTime now = context_.now.engine;
  if (const auto runs = recorder_.ledger().runs_to_forget(now - policy.remember_ended); runs > 0) {
    recorder_.record({.change = RunsForgotten{runs}}, Recorder::Author::fleet);
  }
  router_.route_job_events(*tick_, *context_.policy, accounts_.pools().tree(), queue_.all_jobs());
  for (auto timer = timers_.begin(); timer != timers_.end() && timer->first <= now; ++timer) {
    recorder_.mail().jobs[timer->second].due = true;
  }
  return post_to_jobs(JobRequest::Mode::live);
}

Round Fleet::update_clusters() {
  router_.note_submits(*tick_);
  router_.route_topology(*tick_);
  router_.route_adoptions([&](JobId job) { return queue_.waiting(job) > 0; });
  router_.route_samples(*tick_);
  router_.judge_silence(context_.policy->reconciliation);
  wake_due_clusters();
  if (!recorder_.mail().clusters.empty()) {
    recorder_.record({.change = SamplesObserved{}}, Recorder::Author::fleet);
  }
  ClusterRequests requests = post_to_clusters(false, true);
  ask_lenders(requests);
  return {.clusters = std::move(requests)};
}

/// A cluster that is woken only for this takes in no samples and looks for no trouble, since a
/// restore would not.
void Fleet::ask_lenders(ClusterRequests& requests) {
  std::set<std::string> due = lending_alarms_.due(context_.now);
  for (const Lease& lease :
       plan_anew_ ? std::span{context_.policy->leases} : std::span<const Lease>{}) {
    if (recorder_.ledger().clusters().contains(lease.cluster)) {
      due.insert(lease.cluster);
    }
  }
  for (const auto& [cluster, request] : requests) {
    due.erase(cluster);
  }
  for (const std::string& cluster : due) {
    requests.emplace_back(cluster, ClusterUpdate{context_});
  }
  for (auto& [cluster, request] : requests) {
    auto& update = std::get<ClusterUpdate>(request);
    update.lend = true;
    update.anew = plan_anew_;
  }
}

void Fleet::begin_placing() {
  std::vector<PoolsNoticed> notices = reservation_notices(accounts_.pools(), recorder_.ledger());
  if (pools_before_) {
    std::ranges::move(removal_notices(accounts_, *pools_before_), std::back_inserter(notices));
  }
  for (PoolsNoticed& notice : notices) {
    recorder_.record({.change = std::move(notice)}, Recorder::Author::fleet);
  }
  provisioner_.begin(plan_anew_);
  deferrals_.begin(*tick_, plan_anew_);
  advocate_.begin(std::exchange(plan_anew_, false), carried_over_);
  dispatcher_.begin();
}

/// Repeats for as long as there is work to grant; then the jobs hear of their places and verdicts.
Round Fleet::place(std::vector<ClusterReply> replies) {
  if (ClusterRequests requests = dispatcher_.next(std::move(replies)); !requests.empty()) {
    return {.clusters = std::move(requests)};
  }
  if (dispatcher_.paused()) {
    phase_ = Phase::interlude;
    return {};
  }
  for (auto& [job, verdict] : dispatcher_.close()) {
    recorder_.mail().jobs[job].verdict = std::move(verdict);
  }
  provisioner_.end();
  for (const JobId daemon : homeless_) {
    recorder_.mail().jobs[daemon].verdict =
        recorder_.ledger().node_count() > 0
            ? JobStatus{JobState::waiting, Reason::no_match, "is a daemon, and no node matches it"}
            : Miss{}.status();
  }
  phase_ = Phase::close;
  return post_to_jobs(JobRequest::Mode::live);
}

void Fleet::restore(Effect effect) {
  const std::optional<JobKey> holder =
      std::holds_alternative<RoomHeld>(effect.change) ? std::optional{effect.job} : std::nullopt;
  recorder_.restore(std::move(effect));
  if (holder) {
    accounts_.set_hold(*holder, recorder_.ledger().find_hold(*holder));
  }
}

Round Fleet::restore_until_samples() {
  router_.observe(*tick_);
  const auto samples = std::ranges::find_if(restoring_, [](const Effect& effect) {
    return std::holds_alternative<SamplesObserved>(effect.change);
  });
  if (samples == restoring_.end()) {
    return {};
  }
  std::for_each(restoring_.begin(), samples, [&](Effect& effect) { restore(std::move(effect)); });
  restoring_.erase(restoring_.begin(), samples);
  router_.route_samples(*tick_);
  wake_due_clusters();
  return {.clusters = post_to_clusters(true, true)};
}

Round Fleet::deliver() {
  if (recorder_.mail().jobs.empty()) {
    return {.clusters = post_to_clusters(false)};
  }
  return post_to_jobs(JobRequest::Mode::live);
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

ClusterRequests Fleet::post_to_clusters(bool restoring, bool review) {
  context_.migration_paused = recorder_.ledger().migration_paused();
  context_.rates = recorder_.ledger().tariffs().book();
  ClusterRequests requests;
  for (auto& [cluster, update] : std::exchange(recorder_.mail().clusters, {})) {
    update.context = context_;
    update.restoring = restoring;
    update.review = review;
    requests.emplace_back(cluster, std::move(update));
  }
  return requests;
}

void Fleet::wake_due_clusters() {
  for (const std::string& cluster : review_alarms_.due(context_.now)) {
    recorder_.mail().clusters.try_emplace(cluster);
  }
}

void Fleet::absorb(Replies replies) {
  if (answer_) {
    absorb_answers(std::move(replies));
    return;
  }
  for (std::size_t index = 0; index < replies.clusters.size(); ++index) {
    absorb_cluster(asked_clusters_[index], std::move(replies.clusters[index]));
  }
  for (std::size_t index = 0; index < replies.jobs.size(); ++index) {
    absorb_job(asked_jobs_[index], std::move(replies.jobs[index]));
  }
}

void Fleet::absorb_job(JobId job, JobReply reply) {
  // The job may be retired by its effects, and its hold has to end all the same.
  const bool held = live_ && !recorder_.ledger().holds().empty();
  const JobKey key = held ? recorder_.ledger().job(job)->key : JobKey{};
  const bool moved = std::ranges::any_of(reply.effects, [](const Effect& effect) {
    return !std::holds_alternative<StatusSet>(effect.change);
  });
  for (Effect& effect : reply.effects) {
    recorder_.record(std::move(effect), Recorder::Author::job);
  }
  for (RefusedEvent& refused : reply.refused) {
    recorder_.refuse(std::move(refused));
  }
  if (reply.untouched) {
    return;
  }
  if (const auto old = timer_of_.extract(job)) {
    timers_.erase({old.mapped(), job});
  }
  if (reply.wake) {
    timers_.emplace(*reply.wake, job);
    timer_of_[job] = *reply.wake;
  }
  // At the close a job only takes in what the queue already knows, unless its verdict moves it.
  std::shared_ptr<const JobSpec> spec = reply.wants ? reply.wants->job : nullptr;
  const bool unplaceable = reply.wants && reply.wants->unplaceable;
  if (reply.wants) {
    reply.wants->held = recorder_.ledger().find_hold(spec->key) != nullptr;
  }
  provisioner_.note_refusals(job, reply.wants);
  if (phase_ != Phase::close || moved || !reply.wants) {
    queue_.update(job, std::move(reply.wants));
  }
  accounts_.set(job, std::move(reply.holdings), std::move(spec),
                static_cast<std::int64_t>(queue_.waiting(job)), unplaceable);
  if (held) {
    advocate_.check_hold(job, key);
  }
  provisioner_.note(job);
  if (queue_.waiting(job) == 0) {
    deferrals_.forget(job);
  }
  if (reply.homeless && phase_ != Phase::close) {
    homeless_.insert(job);
  } else {
    homeless_.erase(job);
  }
  if (reply.retired) {
    recorder_.mail().jobs.erase(job);
  }
}

void Fleet::absorb_cluster(const std::string& cluster, ClusterReply reply) {
  for (Effect& effect : reply.effects) {
    recorder_.record(std::move(effect), Recorder::Author::cluster);
  }
  for (Loss& loss : reply.losses) {
    recorder_.mail().jobs[recorder_.ledger().id_of(loss.job)].inputs.emplace_back(std::move(loss));
  }
  for (Finding& finding : reply.findings) {
    if (const JobId* job = recorder_.ledger().find_job(finding.job)) {
      recorder_.mail().jobs[*job].inputs.emplace_back(std::move(finding));
    }
  }
  if (reply.supply) {
    accounts_.set_supply(cluster, *std::move(reply.supply));
  }
  if (!reply.reports.empty()) {
    node_news_.by_cluster[cluster] = std::move(reply.reports);
  }
  dispatcher_.note_reliefs(cluster, reply.reliefs);
  review_alarms_.set(cluster, {reply.wakeup.engine, reply.wakeup.metrics});
  lending_alarms_.set(cluster,
                      context_.policy->leases_out(cluster) ? reply.lending_wakeup : ClusterAlarm{});
}

Fleet::Result Fleet::take_result() {
  return answer_ ? std::exchange(answer_, std::nullopt).value() : take_outcome();
}

Outcome Fleet::take_outcome() {
  tick_.reset();
  Outcome outcome = recorder_.close();
  if (!node_news_.by_cluster.empty()) {
    outcome.node_news = std::make_shared<const NodeNews>(std::exchange(node_news_, {}));
  }
  outcome.wakeup = next_wakeup();
  return outcome;
}

Wakeup Fleet::next_wakeup() {
  Wakeup wakeup;
  wakeup.at_once = queue_.has_work();
  if (!timers_.empty()) {
    wakeup.engine = timers_.begin()->first;
  }
  for (const auto time : {advocate_.wake(), deferrals_.wake(), provisioner_.wake()}) {
    wakeup.engine = earlier_of(wakeup.engine, time);
  }
  review_alarms_.add_to(wakeup, context_.now);
  lending_alarms_.add_to(wakeup, context_.now);
  recorder_.watch().add_wakeup(context_.policy->reconciliation, wakeup);
  return wakeup;
}

}  // namespace weir
