// The waiting work, indexed by class and by what blocks each class.
#pragma once

#include <absl/container/node_hash_map.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/cluster/messages.hpp"
#include "core/fleet/ledger.hpp"
#include "core/job/messages.hpp"

namespace weir {

/// A class that found no place is set aside whole, and costs nothing until something that it
/// lacked has grown or one of its jobs has changed.
class Queue {
 public:
  /// None takes the job out. Otherwise its class is reopened, and it is owed a verdict.
  void update(JobId job, std::optional<Wants> wants);
  /// Reopens the classes that these reliefs could help.
  void relieve(Reliefs reliefs);

  /// Whether any class is open.
  [[nodiscard]] bool has_work() const { return !heads_.empty(); }
  [[nodiscard]] std::size_t waiting_jobs() const { return waiting_jobs_; }

  /// Takes out the first job of the open classes, by priority and then by age. The order holds at
  /// most `most_tasks`, or as many as must go together. Every job taken has to be put back.
  std::pair<JobId, Order> take(std::size_t most_tasks);
  /// With a miss, the job's class is set aside.
  void put_back(JobId job, std::size_t placed, const std::optional<Miss>& miss);

  /// The jobs that have yet to hear why they wait, in the order of their ids.
  std::map<JobId, JobStatus> take_verdicts();

 private:
  struct Rank {
    std::int64_t urgency = 0;  // The priority, negated.
    JobId job = 0;

    auto operator<=>(const Rank&) const = default;
  };
  struct Class {
    std::set<Rank> jobs;
    std::size_t members = 0;  // Also those that are taken out.
    std::set<JobId> untold;
    std::optional<Reliefs> blocked;
    JobStatus verdict;
    Reason told = Reason::none;  // What the jobs not in `untold` have heard.
  };
  using Classes = std::map<std::pair<Demand, std::int32_t>, Class>;
  struct Entry {
    Wants wants;
    std::map<std::int32_t, std::int32_t> next_attempts;  // Of the touched tasks that wait.
    std::optional<Classes::iterator> kind;               // While enough of its tasks wait.

    [[nodiscard]] std::size_t waiting() const;
    [[nodiscard]] Rank rank(JobId job) const { return {-std::int64_t{wants.job->priority}, job}; }
  };

  void join(JobId job, Entry& entry);
  void leave(JobId job, Entry& entry);
  /// Every change to a class's first job, or to its being blocked, goes through here.
  template <typename Edit>
  void edit(Class& kind, Edit change);

  absl::node_hash_map<JobId, Entry> entries_;
  Classes classes_;
  std::size_t waiting_jobs_ = 0;
  std::map<Rank, Class*> heads_;  // The first job of each open class.
  // The order within these two reaches no decision: `heads_` and the verdicts are sorted anew.
  std::array<std::set<Class*>, std::size_t{1} << Reliefs{}.size()> blocked_;
  std::set<Class*> judged_;  // Blocked since the last verdicts were taken.
};

}  // namespace weir
