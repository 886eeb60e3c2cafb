// A steady fleet with random pools, and well-behaved agents whose books come from decisions alone.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/model/tick.hpp"

namespace weir::test {

/// Jobs of whole GPUs come and go for a while. Then nothing comes and nothing ends any more.
class Tenants {
 public:
  struct Task {
    const JobSpec* job = nullptr;
    std::string node;
    EngineTime since;
    bool released = false;

    [[nodiscard]] int gpus() const;
  };
  using Key = std::pair<std::string, AttemptId>;

  static constexpr Duration busy_time = std::chrono::minutes{8};

  /// With `mixed`, cores are scarce too, and some jobs take no GPU.
  explicit Tenants(std::uint64_t seed, bool mixed = false);

  /// Null once nothing is left to happen.
  std::shared_ptr<Tick> next_tick(const Wakeup& wakeup);
  void see(const Decision& decision);

  /// The GPUs of the tasks in the pool and beneath it that pass the test.
  template <typename Test>
  [[nodiscard]] int gpus_in(const std::string& pool, Test test) const {
    int gpus = 0;
    for (const auto& [key, task] : tasks) {
      gpus += pool_within(task.job->pool, pool) && test(task) ? task.gpus() : 0;
    }
    return gpus;
  }
  /// Its tasks that are booked and not released.
  [[nodiscard]] int live(const JobSpec& job) const;

  Policy policy;
  std::map<std::string, int> nodes;  // With their GPUs.
  std::map<std::string, JobSpec> jobs;
  std::map<Key, Task> tasks;
  EngineTime now;

 private:
  int below(int bound) { return static_cast<int>(random_() % static_cast<std::uint64_t>(bound)); }
  void add_pools(int gpus);
  void add_job(EngineTime time, bool mixed);
  void take(const Event& event);

  std::mt19937_64 random_;
  std::uint64_t ticks_ = 0;
  int submitted_ = 0;
  std::multimap<EngineTime, Event> coming_;
  std::map<DecisionId, Key> releases_;
};

inline int gpus_of(const JobSpec& job) {
  return static_cast<int>(job.demand.resources.of(CardKind::gpu).count / whole_card.count);
}

/// Of a pool's reservation or limit; none where it mentions no GPUs.
inline std::optional<int> gpus_of(const Amounts& amounts) {
  const auto entry = amounts.find("gpu");
  return entry != amounts.end() ? std::optional{static_cast<int>(entry->second / 1000)}
                                : std::nullopt;
}

}  // namespace weir::test
