// A workload with leases, rules, overflow and tariffs laid over it, all of which keep changing.
#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <vector>
#include "workload.hpp"

namespace weir::test {

class Landlords {
 public:
  /// Cluster c0 is leased, in the even minutes, up to this on each node.
  static constexpr Milli most_lent{2000};

  explicit Landlords(std::uint64_t seed, const std::string& placement_policy);

  std::shared_ptr<Tick> next_tick();
  void see(const Outcome& outcome);

 private:
  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(bound));
  }
  bool chance(std::int64_t percent) { return below(100) < percent; }

  Policy varied(Policy policy);
  void vary(Event& event, WallTime now);
  Submit varied(JobSpec job, WallTime now);
  void add_events(Tick& tick);

  Workload workload_;
  std::mt19937_64 random_;
  Policy policy_;    // As the workload last set it.
  Duration leap_{};  // By which the clocks are ahead of the workload's.
  std::vector<JobKey> services_;
  std::vector<Event> provided_;
};

}  // namespace weir::test
