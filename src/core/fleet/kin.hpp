// Which live jobs come after which, and which are daemons. It follows from the jobs' descriptions.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <set>

#include "core/model/job.hpp"

namespace weir {

/// Jobs are numbered from 1 as they are admitted. Among equal priorities the lowest goes first.
using JobId = std::uint64_t;

class Kin {
 public:
  void add(JobId id, const JobSpec& job) {
    for (const JobKey& parent : job.after) {
      children_[parent].insert(id);
    }
    if (job.kind == JobKind::daemon) {
      daemons_.insert(id);
    }
  }

  void remove(JobId id, const JobSpec& job) {
    for (const JobKey& parent : job.after) {
      if (children_.at(parent).erase(id); children_.at(parent).empty()) {
        children_.erase(parent);
      }
    }
    daemons_.erase(id);
  }

  [[nodiscard]] const std::set<JobId>& children(const JobKey& parent) const {
    static const std::set<JobId> none;
    const auto entry = children_.find(parent);
    return entry != children_.end() ? entry->second : none;
  }
  [[nodiscard]] const std::set<JobId>& daemons() const { return daemons_; }

 private:
  absl::flat_hash_map<JobKey, std::set<JobId>> children_;
  std::set<JobId> daemons_;
};

}  // namespace weir
