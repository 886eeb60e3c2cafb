#include "core/fleet/accounts.hpp"

#include "core/model/lookup.hpp"

namespace weir {

/// The sums are exact, so the order of the accounts does not matter.
void Accounts::set_pools(std::span<const PoolSpec> specs) {
  pools_ = Pools(PoolTree(specs));
  relieved_.clear();
  pools_.set_supply(supply_);
  for (const auto& [job, account] : accounts_) {
    charge(account, 1);
  }
  for (const auto& [job, promise] : promises_) {
    pools_.charge(*promise.job, promise.counts);
  }
}

void Accounts::set_supply(const std::string& cluster, Amounts supply) {
  add(supply_, supply);
  add(supply_, std::exchange(supplies_[cluster], std::move(supply)), -1);
  pools_.set_supply(supply_);
  changed_ = true;
}

void Accounts::charge(const Account& account, std::int64_t sign) {
  for (const Holding& holding : account.holdings) {
    pools_.charge(*holding.job, {holding.staying, holding.leaving}, sign);
  }
  if (account.waiter && !account.unplaceable) {
    pools_.charge(*account.waiter, {.waiting = account.waiting}, sign);
  }
}

void Accounts::set(JobId job, Holdings holdings, std::shared_ptr<const JobSpec> waiter,
                   std::int64_t waiting, bool unplaceable) {
  Account next{std::move(holdings), waiting > 0 ? std::move(waiter) : nullptr, waiting,
               waiting > 0 && unplaceable};
  Account& account = accounts_[job];
  if (account != next) {
    changed_ = true;
    // In this order a pool's demand does not dip, which would have its parent divide anew.
    charge(next, 1);
    charge(account, -1);
    Holdings ended = account.holdings;
    for (const Holding& holding : next.holdings) {
      add(ended, {holding.job, -holding.staying, -holding.leaving});
    }
    for (const Holding& holding : ended) {
      if (holding.staying + holding.leaving > 0) {
        relieved_.insert(pools_.tree().leaf_of(holding.job->pool));
      }
    }
    account = std::move(next);
  }
  if (account == Account{}) {
    accounts_.erase(job);
  }
}

void Accounts::place(JobId job, std::int64_t tasks) {
  Account& account = accounts_.at(job);
  const std::int64_t newly_wanted = std::exchange(account.unplaceable, false) ? account.waiting : 0;
  pools_.charge(*account.waiter, {.staying = tasks, .waiting = newly_wanted - tasks});
  add(account.holdings, {account.waiter, tasks});
  account.waiting -= tasks;
  if (account.waiting == 0) {
    account.waiter.reset();
  }
  changed_ = true;
}

void Accounts::set_hold(const JobKey& job, const HeldFor* held) {
  if (const auto old = promises_.extract(job)) {
    pools_.charge(*old.mapped().job, old.mapped().counts, -1);
    waiting_holds_ -= old.mapped().kind == HoldKind::waiting ? 1 : 0;
    relieved_.insert(pools_.tree().leaf_of(old.mapped().job->pool));
  }
  if (held != nullptr) {
    Promise& promise = promises_[job] = {held->job, {}, held->hold.kind};
    const bool waiting = promise.kind == HoldKind::waiting;
    (waiting ? promise.counts.promised : promise.counts.claimed) = std::ssize(held->hold.places);
    waiting_holds_ += waiting ? 1 : 0;
    pools_.charge(*promise.job, promise.counts);
  }
  changed_ = true;
}

Waiter Accounts::waiter(const JobSpec& job) const {
  const Promise* promise = lookup(promises_, job.key);
  return {&job, promise != nullptr ? promise->counts : TaskCounts{},
          promise != nullptr && promise->kind == HoldKind::evicting};
}

std::vector<Waiter> Accounts::patient_holders() const {
  std::vector<Waiter> holders;
  for (const auto& [job, promise] : promises_) {
    if (promise.kind != HoldKind::evicting && promise.kind != HoldKind::deferred) {
      holders.push_back({promise.job.get(), promise.counts});
    }
  }
  return holders;
}

std::map<std::string, std::int64_t> Accounts::orphans() const {
  std::map<std::string, std::int64_t> jobs;
  for (const auto& [job, account] : accounts_) {
    const std::string& pool =
        (account.waiter ? account.waiter : account.holdings.front().job)->pool;
    if (!pools_.tree().knows(pool)) {
      ++jobs[pool];
    }
  }
  return jobs;
}

}  // namespace weir
