#include "core/forecast/forecaster.hpp"

#include <algorithm>

namespace weir {

Forecaster::Forecaster(Duration horizon) : horizon_(horizon) {}

void Forecaster::observe(WallTime at, double value) {
  if (last_ && at <= *last_) {
    return;
  }
  forecast_ = {value, last_ ? std::max(value, forecast_.value) : value};
  last_ = at;
}

}  // namespace weir
