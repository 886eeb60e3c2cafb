// Exponential decay that comes out the same on every processor.
#pragma once

#include "core/model/portable_math.hpp"

namespace weir {

class Decay {
 public:
  /// What is kept after one second, from 0 to 1.
  constexpr explicit Decay(double kept) : rate_(kept >= 1e-300 ? portable::log(kept) : -1e300) {}

  /// `kept` to the power of `seconds`, which is not negative.
  [[nodiscard]] constexpr double after(double seconds) const {
    return rate_ * seconds < -700 ? 0 : portable::exp(rate_ * seconds);
  }
  /// The natural logarithm of `kept`.
  [[nodiscard]] constexpr double rate() const { return rate_; }

 private:
  double rate_;
};

}  // namespace weir
