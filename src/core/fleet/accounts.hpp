// What each job counts for in the pools. It follows from the ledger, and is not stored.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "core/fleet/ledger.hpp"
#include "core/job/holdings.hpp"
#include "core/sharing/quota.hpp"

namespace weir {

class Accounts {
 public:
  /// Charges all work anew. That of a pool which is gone goes to the nearest pool above it.
  void set_pools(std::span<const PoolSpec> specs);
  void set_supply(const std::string& cluster, Amounts supply);

  /// What the job has booked, and so many tasks that wait as `waiter`. Those that are `unplaceable`
  /// are no demand.
  void set(JobId job, Holdings holdings, std::shared_ptr<const JobSpec> waiter,
           std::int64_t waiting, bool unplaceable);
  /// So many of its waiting tasks have been placed.
  void place(JobId job, std::int64_t tasks);
  /// `held` is null where the job's hold has ended.
  void set_hold(const JobKey& job, const HeldFor* held);

  /// The job with its hold, if it has one.
  [[nodiscard]] Waiter waiter(const JobSpec& job) const;
  /// The jobs whose holds wait for room, and have evicted nobody.
  [[nodiscard]] std::vector<Waiter> patient_holders() const;
  [[nodiscard]] std::int64_t waiting_holds() const { return waiting_holds_; }
  /// What the nodes that take work have in all.
  [[nodiscard]] const Amounts& supply() const { return supply_; }
  Pools& pools() { return pools_; }
  [[nodiscard]] const Pools& pools() const { return pools_; }

  /// The leaves in which less is booked or held than before, since the last call.
  std::set<PoolId> take_relieved() { return std::exchange(relieved_, {}); }
  /// Whether anything was charged since the last call.
  bool take_changed() { return std::exchange(changed_, false); }
  /// How many jobs have tasks in each pool that is not configured. Costs the number of jobs.
  [[nodiscard]] std::map<std::string, std::int64_t> orphans() const;

 private:
  struct Account {
    Holdings holdings;
    std::shared_ptr<const JobSpec> waiter;  // Null where none waits.
    std::int64_t waiting = 0;
    bool unplaceable = false;

    bool operator==(const Account&) const = default;
  };
  struct Promise {
    std::shared_ptr<const JobSpec> job;
    TaskCounts counts;
    HoldKind kind = HoldKind::waiting;
  };

  void charge(const Account& account, std::int64_t sign);

  Pools pools_;
  absl::flat_hash_map<JobId, Account> accounts_;
  std::map<JobKey, Promise> promises_;
  std::int64_t waiting_holds_ = 0;
  std::map<std::string, Amounts> supplies_;
  Amounts supply_;
  std::set<PoolId> relieved_;
  bool changed_ = false;
};

}  // namespace weir
