// The migrations that are under way and the latest that ended, each with its steps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/fleet/mirror.hpp"

namespace weir::view {

inline constexpr std::size_t ended_migrations_kept = 2'000;

/// An `interrupted` one lost its task, its source or its target between two steps.
enum class MigrationState : std::uint8_t { moving, done, aborted, interrupted };

struct MigrationStory {
  struct Chapter {
    Step step = Step::precopy;
    std::optional<DecisionId> decision;  // With the time, none from before the log began.
    std::optional<WallTime> sent;
    std::int32_t sends = 1;
    std::string message;
  };

  std::shared_ptr<const JobSpec> job;
  std::shared_ptr<const Move> move;
  std::string cluster;
  std::vector<Chapter> chapters;  // Never empty.
  MigrationState state = MigrationState::moving;
  std::optional<WallTime> ended;
};

class MigrationLog {
 public:
  /// Takes up those that the job has under way.
  void adopt(const JobLedger& job);
  void note(DecisionId id, const Migrate& migrate, WallTime time);
  /// After each tick. It costs the migrations that are under way.
  void conclude(const Mirror& mirror);

  [[nodiscard]] const std::map<DecisionId, MigrationStory>& moving() const { return moving_; }
  /// Oldest first.
  [[nodiscard]] const std::deque<MigrationStory>& ended() const { return ended_; }

 private:
  std::map<DecisionId, MigrationStory> moving_;
  std::deque<MigrationStory> ended_;
};

}  // namespace weir::view
