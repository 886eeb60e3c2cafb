// Notices topics that were deleted and created anew, which look like any others to a client.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "connectors/kafka/journal_log.hpp"

namespace weir::kafka {

/// Compares the topics with what the journal knows of them, when a process takes the shard over.
class Continuity {
 public:
  Continuity(Cluster& cluster, KafkaLog& log) : cluster_(cluster), log_(log) {}

  /// Call it before the journal is read, which must then reach the tick of the latest decision.
  void note_decisions();

  /// Call it once the journal has been read up to the claim. Returns how many offsets the
  /// decisions have taken up. Throws JournalError if there are decisions that the journal lacks.
  std::int64_t check_decisions();

  /// Warns of an input that may not be the topic to which these positions belong.
  void check_input(const std::vector<InputPosition>& positions);

 private:
  bool holds_a_decision();

  Cluster& cluster_;
  KafkaLog& log_;
  std::uint64_t decided_tick_ = 0;
};

}  // namespace weir::kafka
