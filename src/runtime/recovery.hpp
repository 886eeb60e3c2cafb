// Keeps an engine in step with a journal, by applying effects and deciding nothing.
#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "actors/engine.hpp"
#include "runtime/audience.hpp"
#include "runtime/history.hpp"

namespace weir {

/// Where the journal leaves off. All zero for an empty one.
struct JournalEnd {
  std::uint64_t tick = 0;
  std::uint64_t epoch = 0;
  Moment now;
  Policy policy;
  std::vector<InputPosition> positions;
};

/// Any call may throw JournalError or Interrupted.
class Replica {
 public:
  /// Starts from the latest sound snapshot. The audience, if any, sees that and each tick.
  Replica(JournalLog& log, unsigned threads, Audience* audience = nullptr);

  /// Takes in the next tick, if it comes within one read's wait.
  void follow();
  void catch_up(std::int64_t position, const std::stop_token& stop);

  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] const JournalEnd& end() const { return end_; }
  [[nodiscard]] History& history() { return history_; }

 private:
  History history_;
  Engine engine_;
  JournalEnd end_;
  Audience* audience_;
};

}  // namespace weir
