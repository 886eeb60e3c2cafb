// A job's booked tasks, counted by the description that they were placed with.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/model/job.hpp"

namespace weir {

struct Holding {
  std::shared_ptr<const JobSpec> job;
  std::int64_t staying = 0;
  std::int64_t leaving = 0;  // Being released.

  bool operator==(const Holding&) const = default;
};

using Holdings = std::vector<Holding>;

/// Descriptions that pools cannot tell apart share an entry, and one with no tasks is dropped.
inline void add(Holdings& holdings, const Holding& more) {
  auto entry = std::ranges::find_if(holdings, [&](const Holding& known) {
    const JobSpec& one = *known.job;
    const JobSpec& other = *more.job;
    return &one == &other ||
           (one.pool == other.pool && one.priority == other.priority &&
            one.preemptible == other.preemptible && one.demand.resources == other.demand.resources);
  });
  if (entry == holdings.end()) {
    entry = holdings.insert(entry, {more.job});
  }
  entry->staying += more.staying;
  entry->leaving += more.leaving;
  if (entry->staying == 0 && entry->leaving == 0) {
    holdings.erase(entry);
  }
}

}  // namespace weir
