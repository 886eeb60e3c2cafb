#include "core/fleet/dispatcher.hpp"

#include <algorithm>

namespace weir {
namespace {

// In tasks. Starting small keeps a tick that frees one card cheap, however long the queue.
constexpr std::size_t first_batch = 4;
constexpr std::size_t largest_batch = 512;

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

void Dispatcher::begin(const Context& context) {
  grant_ = {.context = context};
  budget_ = context.policy->placement.tasks_per_tick;
  batch_ = first_batch;
  clusters_.clear();
  renew_offer();
  if (!queue_.has_work()) {
    return;
  }
  for (const auto& [name, nodes] : recorder_.ledger().clusters()) {
    if (nodes > 0) {
      clusters_.push_back(name);
    }
  }
  while (clusters_.empty() && queue_.has_work()) {
    queue_.put_back(queue_.take(1).first, Miss{});
  }
}

ClusterRequests Dispatcher::next(std::vector<ClusterReply> replies) {
  if (grant_.bid_only) {
    if (ClusterRequests grant = award(replies); !grant.empty()) {
      return grant;
    }
  } else if (!replies.empty()) {
    settle(std::move(replies.front()));
  }
  return next_grant();
}

ClusterRequests Dispatcher::next_grant() {
  grant_.orders.clear();
  jobs_.clear();
  grant_.bid_only = clusters_.size() > 1;
  // A job's tasks stay in one cluster for as long as it has room, so bids take whole jobs.
  std::int64_t room = grant_.bid_only ? budget_ : std::min(budget_, std::int64_t(batch_));
  batch_ = std::min(2 * batch_, largest_batch);
  while (room > 0 && queue_.has_work() && (jobs_.empty() || !grant_.bid_only)) {
    auto [job, order] = queue_.take(static_cast<std::size_t>(room));
    room -= std::ssize(order.attempts);
    jobs_.push_back(job);
    grant_.orders.push_back(std::move(order));
  }

  ClusterRequests requests;
  if (jobs_.empty()) {
    reliefs_.clear();
    return requests;
  }
  granted_ = clusters_.front();
  for (const std::string& cluster : clusters_) {
    requests.emplace_back(cluster, grant_);
  }
  return requests;
}

/// Between equal bids, the cluster first by name wins.
ClusterRequests Dispatcher::award(const std::vector<ClusterReply>& bids) {
  const auto best = std::ranges::max_element(
      bids, {}, [](const ClusterReply& bid) { return bid.results.front().merit; });
  if (best->results.front().merit) {
    grant_.bid_only = false;
    granted_ = clusters_[static_cast<std::size_t>(best - bids.begin())];
    return {{granted_, grant_}};
  }
  Miss nearest;
  for (const ClusterReply& bid : bids) {
    nearest.merge(bid.results.front().miss.value_or(Miss{}));
  }
  queue_.put_back(jobs_.front(), nearest);
  --budget_;
  return {};
}

/// A miss counts against the budget like a placement.
void Dispatcher::settle(ClusterReply reply) {
  note_reliefs(granted_, reply.reliefs);
  renew_offer();
  for (std::size_t index = 0; index < reply.results.size(); ++index) {
    OrderResult& result = reply.results[index];
    budget_ -= std::max<std::int64_t>(std::ssize(result.placed), 1);
    if (result.placed.empty()) {
      queue_.put_back(jobs_[index], result.miss.value());
    } else {
      queue_.put_back(jobs_[index], result.placed.size(), granted_);
    }
    for (Effect& effect : result.placed) {
      recorder_.record(std::move(effect), Recorder::Author::cluster);
    }
  }
}

}  // namespace weir
