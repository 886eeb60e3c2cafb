// Picks out the events and the decisions that concern one job or one node.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/model/event.hpp"

namespace weir {
struct Image;
}

namespace weir::debug {

struct JobFilter {
  std::string name;
  std::optional<std::string> run;  // None: any.

  [[nodiscard]] bool matches(const JobKey& key) const {
    return key.name == name && (!run || key.run == *run);
  }
};

/// "job 'train'" or "run 'monday' of job 'train'".
std::string to_text(const JobFilter& job);

/// Null for a decision about no job.
const JobKey* job_of(const Decision& decision);
/// Empty for an event about no node.
std::string node_of(const Event& event);

/// An ack names only a command, so this remembers the job's commands.
class JobTrail {
 public:
  /// `image` is the state before the first tick, or null.
  JobTrail(JobFilter job, const Image* image);

  /// Call it for every decision, in order.
  bool takes(const Decision& decision);
  [[nodiscard]] bool concerns(const Event& event) const;

 private:
  JobFilter job_;
  std::set<DecisionId> commands_;
};

}  // namespace weir::debug
