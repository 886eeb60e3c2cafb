// The best hour at which to start a job in one cluster.
#pragma once

#include <vector>
#include "core/objectives/burden.hpp"
#include "core/objectives/tariffs.hpp"

namespace weir {

/// What a cluster's rates are expected to add up to, from one moment on.
class RateCourse {
 public:
  /// No start is planned further ahead, and the rates of a longer job are those of its first part.
  static constexpr std::chrono::days reach{7};

  RateCourse(const Tariffs& tariffs, const std::string& cluster, WallTime now);

  struct Start {
    WallTime at;
    Burden burden;
  };
  [[nodiscard]] Start start_at(WallTime at, const Footprint& footprint, Duration duration) const;
  /// Among now, `latest` and the quarter hours between. The earlier wins a tie.
  [[nodiscard]] Start best_start(WallTime latest, const Footprint& footprint, Duration duration,
                                 const ObjectivesPolicy& policy) const;

 private:
  [[nodiscard]] Rates sum_until(WallTime time) const;

  WallTime now_;
  WallTime origin_;          // The start of its quarter.
  std::vector<Rates> sums_;  // Of the quarters before each.
};

}  // namespace weir
