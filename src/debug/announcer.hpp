// Reads from a journal's ticks what was published. It decides nothing.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "codec/decision_codec.hpp"
#include "codec/journal_codec.hpp"

namespace weir {
struct Image;
}

namespace weir::debug {

DecisionHeader header_of(const JournalEntry& entry);

/// It remembers each job's description, which the journal does not repeat in every command.
class Announcer {
 public:
  /// `image` is the state before the first tick, or null.
  explicit Announcer(const Image* image);

  /// Takes every tick, in order. The journal holds no rejects.
  std::vector<Decision> decisions(const JournalEntry& entry);

 private:
  struct Run {
    std::shared_ptr<const JobSpec> spec;
    std::map<AttemptId, std::shared_ptr<const JobSpec>> as_placed;  // By the first leg.
  };

  std::map<JobKey, Run> runs_;
};

}  // namespace weir::debug
