// Puts the demo's events and decisions into words. Every reason and number comes from them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/event.hpp"

namespace weir {

enum class Tone : std::uint8_t { plain, good, warning };

/// The text is not yet safe for a terminal.
struct Narration {
  std::string headline;
  std::string reason;
  Tone tone = Tone::plain;
};

/// Nothing for what is routine, such as an ack or a sample.
std::optional<Narration> narrate(const Event& event);

class DemoNarrator {
 public:
  Narration narrate(const Decision& decision, Duration now);

  /// A line for each job, in the order of their first decisions, and one of totals.
  [[nodiscard]] std::vector<std::string> summary() const;

 private:
  struct History {
    std::size_t order = 0;
    JobState state = JobState::waiting;
    std::string node;      // Where its latest task was placed.
    std::string moved_to;  // By its latest migration.
    Reason first_obstacle = Reason::none;
    Duration first_seen{};
    std::optional<Duration> waited;  // Until its first task was placed.
  };

  History& history_of(const JobKey& job, Duration now);
  Narration placed(const Place& place, Duration now);
  Narration moved(const Migrate& migrate, Duration now);
  Narration changed(const Status& status, Duration now);

  std::map<JobKey, History> jobs_;
  std::int64_t decisions_ = 0;
  std::int64_t placements_ = 0;
  std::int64_t migrations_ = 0;
  std::int64_t rejects_ = 0;
};

}  // namespace weir
