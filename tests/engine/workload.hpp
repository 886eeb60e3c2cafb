// A seeded, unruly world for the engine: a changing fleet, all kinds of job, and careless agents.
#pragma once

#include <cstdint>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/model/tick.hpp"
#include "tests/engine/reporters.hpp"
#include "tests/engine/teams.hpp"

namespace weir::test {

class Workload {
 public:
  /// An odd seed makes a restless world: it has room, and its tasks keep having to move.
  /// With a seed whose second bit is set, most nodes send reports.
  /// A `shared` one has pools, and some of its jobs can never run.
  Workload(std::uint64_t seed, const std::string& placement_policy, bool shared = false);

  std::shared_ptr<Tick> next_tick();
  /// A tick of a world that has come to rest: time passes, every command is confirmed, and each
  /// cluster has a node that can take anything.
  std::shared_ptr<Tick> calm_tick();
  /// The agents answer, or fail to answer, these commands in later ticks.
  void see(const Outcome& outcome);

  [[nodiscard]] const Reporters& reporters() const { return reporters_; }

  /// Which of the `blows` have struck a migration at which step.
  static constexpr std::int64_t blows = 6;
  [[nodiscard]] const std::set<std::pair<Step, std::int64_t>>& strikes() const { return strikes_; }

 private:
  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(bound));
  }
  bool chance(std::int64_t percent) { return below(100) < percent; }
  template <typename Item>
  const Item& any(const std::vector<Item>& items) {
    return items[static_cast<std::size_t>(below(std::ssize(items)))];
  }

  Event event();
  Event restless_event();
  Event answer();
  Event strike(const Migrate& migrate);
  std::string cluster_of(std::int64_t number) const;
  SetNode node(std::int64_t number);
  Submit job(JobKey key);
  Sample sample();
  LinkSample link_sample(std::string name, std::int64_t most_gigabits);
  JobKey recent_job();

  std::mt19937_64 random_;
  bool restless_;
  Reporters reporters_;
  std::optional<Teams> teams_;
  std::set<std::pair<Step, std::int64_t>> strikes_;
  Policy policy_;
  std::int64_t clusters_ = 1;
  std::uint64_t ticks_ = 0;
  Moment now_;
  std::int64_t jobs_ = 0;
  std::vector<Decision> commands_;  // Unanswered.
  std::vector<Place> places_;
  std::vector<Event> past_;
};

}  // namespace weir::test
