// Finds the record that makes the engine fail, by halving the ticks that it may be in.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "runtime/ports.hpp"

namespace weir {

class Quarantine {
 public:
  /// How often a record must fail in a tick of its own, or a tick with no event at all.
  static constexpr int strikes = 3;

  /// The most records that the next tick may take, where it would otherwise take `usual`.
  [[nodiscard]] std::size_t limit(std::size_t usual) const;
  /// The records to reject unseen by the engine.
  [[nodiscard]] const std::vector<Origin>& poisoned() const { return poisoned_; }
  /// Whether the engine keeps failing on its own state, which no reject can mend.
  [[nodiscard]] bool hopeless() const { return failures_without_event_ >= strikes; }

  void failed(const std::vector<Record>& records);
  /// Not for the first tick after a restore: it passes in every round, and proves nothing.
  void passed(const std::vector<Record>& records);

 private:
  std::size_t suspects_ = 0;  // The records to come, among which the last failure lies.
  std::map<Origin, int> failures_alone_;
  std::vector<Origin> poisoned_;
  int failures_without_event_ = 0;
};

}  // namespace weir
