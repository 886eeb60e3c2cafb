#include "core/fleet/dispatcher.hpp"

#include <algorithm>

namespace weir {
namespace {

// In tasks. Starting small keeps a tick that frees one card cheap, however long the queue.
constexpr std::size_t first_batch = 4;
constexpr std::size_t largest_batch = 512;

}  // namespace

void Dispatcher::begin(const Context& context) {
  grant_ = {.context = context};
  budget_ = context.policy->placement.tasks_per_tick;
  batch_ = first_batch;
  clusters_.clear();
  if (!queue_.has_work()) {
    return;
  }
  for (const auto& [name, nodes] : recorder_.ledger().clusters()) {
    if (nodes > 0) {
      clusters_.push_back(name);
    }
  }
  while (clusters_.empty() && queue_.has_work()) {
    queue_.put_back(queue_.take(1).first, 0, Miss{});
  }
}

ClusterRequests Dispatcher::next(std::vector<ClusterReply> replies) {
  if (grant_.bid_only) {
    if (ClusterRequests grant = award(replies); !grant.empty()) {
      return grant;
    }
  } else if (!replies.empty()) {
    settle(std::move(replies.front().results));
  }
  return offer();
}

ClusterRequests Dispatcher::offer() {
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
  if (!jobs_.empty()) {
    for (const std::string& cluster : clusters_) {
      requests.emplace_back(cluster, grant_);
    }
  }
  return requests;
}

/// Between equal bids, the cluster first by name wins.
ClusterRequests Dispatcher::award(const std::vector<ClusterReply>& bids) {
  const auto best = std::ranges::max_element(
      bids, {}, [](const ClusterReply& bid) { return bid.results.front().merit; });
  if (best->results.front().merit) {
    grant_.bid_only = false;
    return {{clusters_[static_cast<std::size_t>(best - bids.begin())], grant_}};
  }
  Miss nearest;
  for (const ClusterReply& bid : bids) {
    nearest.merge(bid.results.front().miss.value_or(Miss{}));
  }
  queue_.put_back(jobs_.front(), 0, nearest);
  return {};
}

void Dispatcher::settle(std::vector<OrderResult> results) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    OrderResult& result = results[index];
    budget_ -= std::ssize(result.placed);
    queue_.put_back(jobs_[index], result.placed.size(), result.miss);
    for (Effect& effect : result.placed) {
      recorder_.record(std::move(effect), Recorder::Author::cluster);
    }
  }
}

}  // namespace weir
