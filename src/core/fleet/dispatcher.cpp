#include "core/fleet/dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fleet/anchor.hpp"

namespace weir {
namespace {

// In tasks. Starting small keeps a tick that frees one card cheap, however long the queue.
constexpr std::size_t first_batch = 4;
constexpr std::size_t largest_batch = 512;
/// A plan counts against the tick's budget like so many placements.
constexpr std::int64_t plan_cost = 100;

}  // namespace

void Dispatcher::note_reliefs(const std::string& cluster, Reliefs reliefs) {
  if (reliefs.any()) {
    reliefs_[cluster] = reliefs;
  } else {
    reliefs_.erase(cluster);
  }
}

void Dispatcher::renew_offer() {
  Reliefs all;
  for (const auto& [cluster, reliefs] : reliefs_) {
    all |= reliefs;
  }
  queue_.offer(all);
}

void Dispatcher::begin() {
  grant_ = {
      .context = context_, .mix = recorder_.mix(), .fleet_nodes = recorder_.ledger().node_count()};
  budget_ = context_.policy->placement.tasks_per_tick;
  batch_ = first_batch;
  reopen_hindered();
  clusters_.clear();
  for (const auto& [name, nodes] : recorder_.ledger().clusters()) {
    if (nodes > 0 && queue_.waiting_jobs() > 0) {
      clusters_.push_back(name);
    }
  }
}

void Dispatcher::reopen_relieved() {
  renew_offer();
  for (const PoolId leaf : accounts_.take_relieved()) {
    queue_.reopen(leaf);
  }
}

/// This costs the number of classes, so it waits until the open ones have been tried.
void Dispatcher::reopen_hindered() {
  if (advocate_.take_freed()) {
    queue_.reopen(room_reliefs | only(Relief::departure));
  }
  if (std::exchange(placed_, false)) {
    queue_.reopen(only(Relief::arrival));
  }
}

std::map<JobId, JobStatus> Dispatcher::close() {
  reopen_relieved();
  reopen_hindered();
  reliefs_.clear();
  return queue_.close();
}

ClusterRequests Dispatcher::next(std::vector<ClusterReply> replies) {
  paused_ = false;
  ClusterRequests requests;
  switch (std::exchange(asked_, Asked::nothing)) {
    case Asked::bids:
      for (ClusterReply& bid : replies) {
        record_prices(bid.results.front());
      }
      requests = grant_.orders.front().tentative ? choose_time(replies) : award(replies);
      break;
    case Asked::grant:
      requests = settle(std::move(replies.front()));
      break;
    case Asked::kept_plan:
      if (auto& plan = replies.front().planned.proposal;
          plan && plan->hold.kind == HoldKind::evicting) {
        take_up(granted_, std::move(plan));
      } else {
        requests = to_all(Asked::plans, petition_);
      }
      break;
    case Asked::plans:
      choose_plan(std::move(replies));
      break;
    case Asked::nothing:
      break;
  }
  return requests.empty() && !paused_ ? next_grant() : requests;
}

ClusterRequests Dispatcher::to_all(Asked asked, const ClusterRequest& request) {
  asked_ = asked;
  ClusterRequests requests;
  for (const std::string& cluster : clusters_) {
    requests.emplace_back(cluster, request);
  }
  return requests;
}

ClusterRequests Dispatcher::next_grant() {
  reopen_relieved();
  if (!queue_.has_work()) {
    reopen_hindered();
  }
  grant_.orders.clear();
  jobs_.clear();
  grant_.bid_only = clusters_.size() > 1;
  // A job's tasks stay in one cluster for as long as it has room, so bids take whole jobs.
  std::int64_t room = grant_.bid_only ? budget_ : std::min(budget_, std::int64_t(batch_));
  batch_ = std::min(2 * batch_, largest_batch);
  const bool singly = grant_.bid_only || accounts_.pools().tree().has_pools();
  while (room > 0 && budget_ > 0 && !paused_ && queue_.has_work() && (jobs_.empty() || !singly)) {
    if (ClusterRequests petitions = add_order(queue_.take(), room); !petitions.empty()) {
      return petitions;
    }
  }
  if (paused_) {  // A hold has ended. The orders so far are taken up again once all have heard.
    for (const JobId job : std::exchange(jobs_, {})) {
      queue_.put_back(job);
    }
  }
  if (jobs_.empty()) {
    return {};
  }
  granted_ = clusters_.front();
  return to_all(grant_.bid_only ? Asked::bids : Asked::grant, grant_);
}

ClusterRequests Dispatcher::add_order(JobId job, std::int64_t& room) {
  const Wants& wants = queue_.wants(job);
  if (clusters_.empty()) {
    set_aside(job, {Miss{}.status()});
    return {};
  }
  if (queue_.put_back_if_hopeless(
          job, [&](JobId head, const Wants& its) { return advocate_.would_plan(head, its); })) {
    return {};
  }
  const Quota quota = advocate_.quota(wants);
  const bool plans = queue_.plan_is_due(job) && advocate_.would_plan(job, wants);
  if (quota.tasks >= wants.job->tasks && deferrals_.latest_start(job) &&
      accounts_.pools().leaves_reservations(*wants.job, wants.held ? 0 : wants.job->tasks)) {
    if (jobs_.empty()) {
      return ask_timing(job);
    }
    queue_.put_back(job);
    room = 0;
    return {};
  }
  if (quota.tasks < wants.together) {
    --budget_;
    if (quota.reason == Reason::over_limit && recorder_.ledger().deferred_jobs() > 0) {
      const std::string& full = accounts_.pools().tree().pool(quota.pool).path;
      deferrals_.hurry_where([&](const HeldFor& held) {
        return held.job->key != wants.job->key && pool_within(held.job->pool, full);
      });
    }
    return set_back(job,
                    {.verdict = quota.status(accounts_.pools().tree(), wants.together),
                     .full_pool = quota.pool,
                     .for_want_of_room = quota.reason == Reason::over_limit},
                    plans);
  }
  // Pools take turns task by task. With no rival, a gang's tasks go at once, and so know each
  // other.
  const std::int64_t turn = queue_.has_rivals(job) && wants.job->kind != JobKind::daemon ? 1
                            : wants.job->min_tasks > 1 || wants.job->kind >= JobKind::stateful
                                ? budget_
                                : room;
  // Where its first tasks bind the rest, they go where there is room for all, whatever its turn.
  const bool binds = wants.cluster.empty() && keeps_to_one_cluster(*wants.job);
  const auto tasks = [&](std::int64_t most) {
    return static_cast<std::size_t>(std::min(most, quota.tasks));
  };
  Order order = anchored(queue_.order_of(job, tasks(binds ? budget_ : turn)), recorder_.ledger());
  order.most = tasks(std::max<std::int64_t>(turn, wants.together));
  order.rights = advocate_.rights_to_pass(*wants.job);
  order.plans = plans;
  order.deferred = deferrals_.is_deferred(wants.job->key);
  // What follows a job with a hold has to see the hold shrink, and claims go by falling priority.
  room = wants.held || wants.job->kind == JobKind::daemon ? 0 : room - std::ssize(order.attempts);
  jobs_.push_back(job);
  grant_.orders.push_back(std::move(order));
  return {};
}

ClusterRequests Dispatcher::ask_timing(JobId job) {
  const std::int32_t tasks = queue_.wants(job).job->tasks;
  Order order = queue_.order_of(job, static_cast<std::size_t>(tasks));
  order.together = tasks;
  order.tentative = true;
  order.deferred = deferrals_.is_deferred(order.job->key);
  --budget_;
  jobs_ = {job};
  grant_.orders = {std::move(order)};
  grant_.bid_only = true;
  return to_all(Asked::bids, grant_);
}

ClusterRequests Dispatcher::choose_time(const std::vector<ClusterReply>& bids) {
  const JobId job = jobs_.front();
  std::optional<Deferrals::Plan> plan = deferrals_.plan(job, clusters_, bids);
  if (!plan) {
    deferrals_.hurry(job);
    queue_.put_back(job);
    return {};
  }
  granted_ = clusters_[plan->bid];
  if (!plan->hold) {
    grant_.orders.front().tentative = grant_.bid_only = false;
    asked_ = Asked::grant;
    return {{granted_, grant_}};
  }
  const JobStatus verdict{JobState::waiting, Reason::deferred, plan->hold->message};
  paused_ = advocate_.defer(job, granted_, *std::move(plan->hold));
  if (paused_) {
    queue_.put_back(job);  // It hears of its hold, and then comes back in a class of its own.
  } else {
    queue_.put_back(job, Setback{.verdict = verdict, .personal = true});
  }
  return {};
}

void Dispatcher::make_way(const OrderResult& result, const std::string& cluster) {
  if (result.crowded) {
    deferrals_.hurry_where([&](const HeldFor& held) { return held.cluster == cluster; });
  }
}

/// Between equal bids, the cluster first by name wins; but first comes the one with the job's hold.
ClusterRequests Dispatcher::award(const std::vector<ClusterReply>& bids) {
  const Order& order = grant_.orders.front();
  const HeldFor* held = recorder_.ledger().find_hold(order.job->key);
  const auto best = std::ranges::max_element(bids, {}, [&](const ClusterReply& bid) {
    const std::optional<Bid>& offer = bid.results.front().bid;
    const std::string& cluster = clusters_[static_cast<std::size_t>(&bid - bids.data())];
    return std::pair{offer && held != nullptr && held->cluster == cluster, offer};
  });
  if (best->results.front().bid) {
    grant_.bid_only = false;
    granted_ = clusters_[static_cast<std::size_t>(best - bids.begin())];
    asked_ = Asked::grant;
    return {{granted_, grant_}};
  }
  Miss nearest;
  bool personal = false;
  for (const ClusterReply& bid : bids) {
    nearest.merge(bid.results.front().miss.value_or(Miss{}));
    personal |= bid.results.front().personal;
    make_way(bid.results.front(), clusters_[static_cast<std::size_t>(&bid - bids.data())]);
  }
  return miss(jobs_.front(), order, std::move(nearest), personal);
}

/// The results end with the first order that misses and plans. The rest were not tried.
ClusterRequests Dispatcher::settle(ClusterReply reply) {
  note_reliefs(granted_, reply.reliefs);
  const std::vector<JobId> jobs = std::exchange(jobs_, {});
  for (std::size_t index = reply.results.size(); index < jobs.size(); ++index) {
    queue_.put_back(jobs[index]);
    batch_ = first_batch;
  }
  ClusterRequests petitions;
  for (std::size_t index = 0; index < reply.results.size(); ++index) {
    OrderResult& result = reply.results[index];
    record_prices(result);
    if (result.placed.empty()) {
      make_way(result, granted_);
      petitions =
          miss(jobs[index], grant_.orders[index], std::move(result.miss).value(), result.personal);
    } else {
      accept(jobs[index], std::move(result.placed));
    }
  }
  return petitions;
}

void Dispatcher::record_prices(OrderResult& result) {
  if (result.repriced) {
    recorder_.record(*std::move(result.repriced), Recorder::Author::cluster);
  }
}

void Dispatcher::accept(JobId job, std::vector<Effect> placed) {
  std::vector<AttemptId> attempts;
  for (const Effect& effect : placed) {
    attempts.push_back(std::get<Placed>(effect.change).attempt);
  }
  budget_ -= std::ssize(placed);
  placed_ = true;
  queue_.put_back(job, attempts, granted_, context_.now.engine);
  accounts_.place(job, std::ssize(placed));
  const std::vector<Effect> against_hold =
      recorder_.ledger().find_hold(placed.front().job) != nullptr ? placed : std::vector<Effect>{};
  for (Effect& effect : placed) {
    recorder_.record(std::move(effect), Recorder::Author::cluster);
  }
  paused_ |= advocate_.use_hold(job, against_hold, granted_);
}

/// A miss counts against the budget like a placement.
ClusterRequests Dispatcher::miss(JobId job, const Order& order, Miss miss, bool personal) {
  --budget_;
  deferrals_.hurry_peers_of(*order.job);
  // Of all the causes, this one lasts the longest.
  const auto gone = std::ranges::find_if(order.homes, [&](const std::string& home) {
    return !home.empty() && recorder_.ledger().find_node(home) == nullptr;
  });
  if (gone != order.homes.end()) {
    miss.bar = fmt::format(
        "waits with task {} for its node {}, which is not registered",
        order.attempts[static_cast<std::size_t>(gone - order.homes.begin())].task, *gone);
    miss.gang_ceiling = 0;
  } else if (miss.says_nothing() && !order.home_of(0).empty()) {
    miss.bar = fmt::format("has task {} at home on node {}, in another cluster",
                           order.attempts.front().task, order.homes.front());
  }
  Setback setback{miss.status(), miss.reliefs(), std::nullopt, miss.for_want_of_room(), personal};
  if (!order.job->cluster.empty() && setback.verdict.reason == Reason::no_nodes) {
    setback.verdict.message += " in cluster " + order.cluster;
  } else if (order.job->cluster.empty() && !order.cluster.empty() && clusters_.size() > 1) {
    setback.verdict.message += "; only cluster " + order.cluster + " has its other tasks";
  }
  return set_back(job, std::move(setback), order.plans);
}

ClusterRequests Dispatcher::set_back(JobId job, Setback setback, bool plans) {
  if (deferrals_.is_deferred(queue_.wants(job).job->key)) {  // Its room is gone after all.
    deferrals_.hurry(job);
    paused_ = advocate_.defer(job, {}, {});
    queue_.put_back(job);
    return {};
  }
  if (!plans ||
      (!setback.for_want_of_room && !queue_.wants(job).held && queue_.wants(job).replacing == 0)) {
    set_aside(job, std::move(setback));
    return {};
  }
  budget_ -= plan_cost;
  jobs_ = {job};
  setback_ = std::move(setback);
  petition_ = advocate_.petition(job);
  // While the room that it has evicted for stands, no other cluster can do better.
  if (const HeldFor* held = recorder_.ledger().find_hold(petition_.order.job->key);
      petition_.keep && held->hold.kind == HoldKind::evicting && clusters_.size() > 1 &&
      std::ranges::binary_search(clusters_, held->cluster)) {
    asked_ = Asked::kept_plan;
    granted_ = held->cluster;
    return {{granted_, petition_}};
  }
  return to_all(Asked::plans, petition_);
}

/// Between plans of one rank, the cheapest wins.
void Dispatcher::choose_plan(std::vector<ClusterReply> replies) {
  const auto best = std::ranges::min_element(replies, {}, [&](const ClusterReply& reply) {
    const auto& plan = reply.planned.proposal;
    return plan ? std::pair{-petition_.rank(plan->hold.kind), plan->cost} : std::pair{1, Cost{}};
  });
  if (std::ranges::any_of(replies, [](const auto& reply) { return reply.planned.moves_later; })) {
    advocate_.look_again_for_moves();
  }
  take_up(clusters_[static_cast<std::size_t>(best - replies.begin())],
          std::move(best->planned.proposal));
}

void Dispatcher::take_up(const std::string& cluster, std::optional<Proposal> proposal) {
  const JobId job = jobs_.front();
  paused_ = advocate_.take_up(job, petition_, cluster, std::move(proposal));
  if (paused_) {
    queue_.put_back(job);  // It hears of its hold, and then comes back in a class of its own.
  } else {
    set_aside(job, std::move(setback_));
  }
}

void Dispatcher::set_aside(JobId job, Setback setback) {
  advocate_.amend(job, setback);
  queue_.put_back(job, std::move(setback));
}

}  // namespace weir
