// What the nodes of a Workload really run, and the reports that they send of it: late, twice, out
// of order, or not at all.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/model/tick.hpp"

namespace weir::test {

class Reporters {
 public:
  using Attempts = std::set<std::pair<JobKey, AttemptId>>;

  /// The last of the nodes sends only heartbeats.
  Reporters(std::uint64_t seed, const std::vector<std::string>& nodes);

  /// Adds the reports that arrive in this tick. Once `calm`, nothing goes wrong any more.
  void report(Tick& tick, bool calm);
  void see(const Outcome& outcome);

  /// What each node runs, of those that list their tasks.
  [[nodiscard]] std::map<std::string, Attempts> running() const;

 private:
  struct Agent {
    Attempts running;
    std::vector<ReportedTask> ended;
    WallTime silent_until;
    bool lists = true;
  };

  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(bound));
  }
  /// Of something going wrong.
  bool mishap(std::int64_t percent) { return !calm_ && below(100) < percent; }

  void lose_a_finish(Agent& agent);
  static Report report_of(const std::string& node, const Agent& agent);
  void start(const std::string& node, const JobKey& job, AttemptId id);
  void stop(const std::string& node, const JobKey& job, AttemptId id);

  std::mt19937_64 random_;
  bool calm_ = false;
  std::map<std::string, Agent> agents_;
  std::multimap<WallTime, Event> under_way_;
};

}  // namespace weir::test
