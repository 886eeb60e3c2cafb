// How much of something Weir's own tasks were using, at any recent moment.
#pragma once

#include <algorithm>
#include <vector>

#include "core/model/units.hpp"

namespace weir {

/// A sample arrives some time after it was measured. Taking today's use from it would count a
/// task that has started or ended in between as foreign, or hide foreign use behind it.
template <typename Quantity>
class OwnUse {
 public:
  /// Records a change. `at(time)` stays exact for times up to `memory` before the last change.
  void add(WallTime time, Quantity change, Duration memory) {
    if (!change) {
      return;
    }
    current_ += change;
    const auto later = std::ranges::upper_bound(steps_, time, {}, &Step::time);
    if (later != steps_.begin() && std::prev(later)->time == time) {
      std::prev(later)->change += change;
    } else {
      steps_.insert(later, {time, change});
    }
    if (time - steps_.front().time > 2 * memory) {
      steps_.erase(steps_.begin(),
                   std::ranges::lower_bound(steps_, time - memory, {}, &Step::time));
    }
  }

  [[nodiscard]] Quantity at(WallTime time) const {
    Quantity use = current_;
    for (auto step = steps_.rbegin(); step != steps_.rend() && step->time > time; ++step) {
      use -= step->change;
    }
    return use;
  }

  WEIR_FIELDS(current_, steps_)

 private:
  struct Step {
    WallTime time;
    Quantity change;

    WEIR_FIELDS(time, change)
  };

  Quantity current_;
  std::vector<Step> steps_;  // Oldest first.
};

}  // namespace weir
