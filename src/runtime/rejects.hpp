// Turns the unusable records of one tick into numbered decisions, and sums up a flood of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/tick.hpp"

namespace weir {

/// The most rejects that one tick publishes one by one.
inline constexpr std::size_t rejects_per_tick = 1000;

Reject reject_of(RefusedEvent refused, std::string origin = {});

/// The rejects of one tick. It holds no more than its budget, however many are added.
class Rejects {
 public:
  explicit Rejects(std::size_t budget = rejects_per_tick) : budget_(budget) {}

  /// `order` is the record's place in the input, such as its line, and differs for each record.
  /// The rejects that come first in that order are the ones that are published singly.
  void add(std::uint64_t order, Reject reject);

  /// How many were added.
  [[nodiscard]] std::size_t count() const { return kept_.size() + summed_; }

  /// In input order, with ids from `next_index` on. Those past the budget become one last reject
  /// with their count, their first and last origin, and the first one's cause.
  [[nodiscard]] std::vector<Decision> decisions(std::uint64_t tick, std::uint32_t next_index) const;

 private:
  struct Ordered {
    std::uint64_t order = 0;
    Reject reject;
  };

  [[nodiscard]] Reject summary() const;

  std::size_t budget_;
  std::map<std::uint64_t, Reject> kept_;
  std::size_t summed_ = 0;
  Ordered first_summed_;
  Ordered last_summed_;
};

/// The tick as the journal holds it.
Tick without_refused(Tick tick, const std::vector<RefusedEvent>& refused);

/// A live run may tick hundreds of times a second, so there the budget is a rate: a token bucket
/// that holds `rejects_per_tick` and gains `rejects_per_second`.
class RejectAllowance {
 public:
  static constexpr std::int64_t rejects_per_second = 100;

  /// `now` is on any clock that never runs backwards.
  [[nodiscard]] std::size_t available(Duration now) const;
  /// Takes what is there, if that is less than `count`.
  void spend(Duration now, std::size_t count);

 private:
  Duration full_at_{};
};

}  // namespace weir
