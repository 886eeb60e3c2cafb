// Opens to one order, while it is looked at, the held room that it may use.
#pragma once

#include <optional>
#include <string>

#include "core/cluster/order.hpp"
#include "core/cluster/state.hpp"

namespace weir {

/// By its `duration`; or, with none, after as long again as it has run. Never in the past.
EngineTime expected_end(const Booking& booking, EngineTime now);

/// Jobs whose durations have the same magnitude wait in one class. Without one it is 0.
int magnitude_of(const std::optional<Duration>& duration);

/// An order may use its own hold. Of those that wait for room and have evicted nobody, it may use
/// those that it has a right against; and it may backfill those for which it will have ended in
/// time.
class Lifting {
 public:
  Lifting(ClusterState& state, const Order& order, bool backfill);
  ~Lifting();
  Lifting(const Lifting&) = delete;
  Lifting& operator=(const Lifting&) = delete;

  /// Whether a slightly shorter job could have backfilled a hold that this one cannot.
  [[nodiscard]] bool narrowly_missed() const { return narrowly_missed_; }
  /// "; room is held for job 'big'", or nothing.
  [[nodiscard]] std::string describe_rest() const;

 private:
  bool ends_in_time(const JobSpec& job, const HeldRoom& room);

  ClusterState& state_;
  bool narrowly_missed_ = false;
};

}  // namespace weir
