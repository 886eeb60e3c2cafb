// The waiting work, indexed by class and by what blocks each class.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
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
  /// While these are on offer, the classes that they could help are open too. This takes no time,
  /// so the offer can be narrowed as soon as the room is taken.
  void offer(Reliefs reliefs) { offered_ = reliefs; }

  /// Whether any class is open.
  [[nodiscard]] bool has_work() const { return first_open() != nullptr; }
  [[nodiscard]] std::size_t waiting_jobs() const { return waiting_jobs_; }

  /// Takes out the first job of the open classes, by priority and then by age. The order holds at
  /// most `most_tasks`, or as many as must go together. Every job taken has to be put back.
  std::pair<JobId, Order> take(std::size_t most_tasks);
  /// For a job whose first `placed` attempts found places in `cluster`.
  void put_back(JobId job, std::size_t placed, const std::string& cluster);
  /// For a job that found no place. Its class is set aside.
  void put_back(JobId job, const Miss& miss);

  /// Ends the tick's offer; a class that it opened and that was not tried stays open. Returns the
  /// jobs that have yet to hear why they wait.
  std::map<JobId, JobStatus> close();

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
    bool judged = false;  // Blocked in this tick, so that no offer opens it.
    JobStatus verdict;
    Reason told = Reason::none;  // What the jobs not in `untold` have heard.
  };
  using Classes = std::map<std::tuple<Demand, std::int32_t, std::string>, Class>;
  using Heads = std::map<Rank, Class*>;  // The first job of each class.
  struct Entry {
    Wants wants;
    std::map<std::int32_t, std::int32_t> next_attempts;  // Of the touched tasks that wait.
    std::optional<Classes::iterator> kind;               // While enough of its tasks wait.

    [[nodiscard]] std::size_t waiting() const;
    [[nodiscard]] Rank rank(JobId job) const { return {-std::int64_t{wants.job->priority}, job}; }
  };

  [[nodiscard]] Class* first_open() const;
  void join(JobId job, Entry& entry);
  void leave(JobId job, Entry& entry);
  /// Every change to a class's first job, or to its being blocked, goes through here.
  template <typename Edit>
  void edit(Class& kind, Edit change);

  absl::node_hash_map<JobId, Entry> entries_;
  Classes classes_;
  std::size_t waiting_jobs_ = 0;
  Heads open_;
  std::map<unsigned long, Heads> blocked_;  // By the reliefs that could help.
  Reliefs offered_;
  std::set<Class*> judged_;  // Its order reaches no decision: the verdicts are sorted anew.
};

}  // namespace weir
