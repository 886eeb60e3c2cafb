// Makes one forecast out of those of several methods, weighed by their recent error.
#pragma once

#include <array>
#include <cstddef>

#include "core/model/fields.hpp"

namespace weir::forecasting {

inline constexpr std::size_t method_count = 5;
/// The forecast of each method. The first is trusted until the others have done better.
using Guesses = std::array<double, method_count>;

class Vote {
 public:
  /// `scale` is the size of a typical change.
  void learn(const Guesses& guesses, double outcome, double scale);

  /// The weighted median. Unlike a mean, it is not moved by a wild guess of little weight.
  [[nodiscard]] double choose(const Guesses& guesses) const;

  WEIR_FIELDS(losses_)

 private:
  std::array<double, method_count> losses_{};  // Fading sums of errors, in typical changes.
};

}  // namespace weir::forecasting
