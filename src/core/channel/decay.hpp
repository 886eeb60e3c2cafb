// Exponential decay that comes out the same on every processor. The C library picks its `pow` by
// the processor at run time, and the variants may differ in the last bit.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace weir {

class Decay {
 public:
  /// What is kept after one second, from 0 to 1.
  constexpr explicit Decay(double kept) : rate_(kept > 0 ? logarithm(kept) : -1e300) {}

  /// `kept` to the power of `seconds`, which is not negative. Good to 12 digits.
  [[nodiscard]] constexpr double after(double seconds) const {
    return exponential(rate_ * seconds);
  }
  /// The natural logarithm of `kept`.
  [[nodiscard]] constexpr double rate() const { return rate_; }

 private:
  static constexpr int mantissa_bits = 52;
  static constexpr std::int64_t exponent_bias = 1023;

  /// Doubles its way to a number near 1, whose logarithm is 2 atanh((x - 1) / (x + 1)).
  static constexpr double logarithm(double value) {
    int halvings = 0;
    for (; value < std::numbers::sqrt2 / 2; ++halvings) {
      value *= 2;
    }
    const double ratio = (value - 1) / (value + 1);
    double sum = 0;
    for (int odd = 21; odd > 0; odd -= 2) {
      sum = (sum * ratio * ratio) + (1.0 / odd);
    }
    return (2 * ratio * sum) - (halvings * std::numbers::ln2);
  }

  /// From that of the highest power down.
  static constexpr std::array<double, 14> taylor_terms = [] {
    std::array<double, 14> terms{};
    double factorial = 1;
    for (std::size_t power = 0; power < terms.size(); ++power) {
      terms[terms.size() - 1 - power] = 1 / factorial;
      factorial *= static_cast<double>(power + 1);
    }
    return terms;
  }();

  /// A power of two, times Taylor's series of what is left.
  static constexpr double exponential(double exponent) {
    if (exponent < -700) {
      return 0;
    }
    const auto halvings = static_cast<std::int64_t>(0.5 - (exponent * std::numbers::log2e));
    const double rest = exponent + (static_cast<double>(halvings) * std::numbers::ln2);
    double sum = 0;
    for (const double term : taylor_terms) {
      sum = (sum * rest) + term;
    }
    return sum * std::bit_cast<double>((exponent_bias - halvings) << mantissa_bits);
  }

  double rate_;
};

}  // namespace weir
