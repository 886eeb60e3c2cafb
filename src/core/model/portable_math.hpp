// An exponential and a logarithm that give the same bits on every processor.
//
// Those of the C library pick their code by the processor, and may differ in the last bit. These
// use only what IEEE 754 fixes, and have no branch, so that a loop over them is vectorised. Their
// relative error is under 1e-12.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

namespace weir::portable {

inline constexpr unsigned mantissa_bits = 52;
inline constexpr std::uint64_t exponent_bias = 1023;
/// Adding this rounds a small number, and leaves it in the low bits.
inline constexpr double rounder = 0x1.8p52;

/// For `power` up to 709. Zero below -700.
[[gnu::always_inline]] constexpr double exp(double power) {
  const double shifted = (power * std::numbers::log2e) + rounder;
  const double rest = power - ((shifted - rounder) * std::numbers::ln2);
  const double square = rest * rest;
  // Padé's approximant of order 5.
  const double even = 1 + (square * ((1.0 / 9) + (square * (1.0 / 1008))));
  const double odd = rest * (0.5 + (square * ((1.0 / 72) + (square * (1.0 / 30240)))));
  const auto scale = (std::bit_cast<std::uint64_t>(shifted) + exponent_bias) << mantissa_bits;
  const double result = (even + odd) / (even - odd) * std::bit_cast<double>(scale);
  return power < -700 ? 0 : result;
}

/// For a finite `value` of at least 1e-300.
[[gnu::always_inline]] constexpr double log(double value) {
  // value = 2^exponent × mantissa, with the mantissa within a factor of √2 of 1.
  constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto lowest = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t biased = (bits + (one - lowest)) >> mantissa_bits;
  const auto mantissa = std::bit_cast<double>(bits + one - (biased << mantissa_bits));
  const double exponent = std::bit_cast<double>(std::bit_cast<std::uint64_t>(rounder) + biased) -
                          (rounder + exponent_bias);
  // The series of 2 artanh.
  const double ratio = (mantissa - 1) / (mantissa + 1);
  const double square = ratio * ratio;
  double series = 1.0 / 13 + (square * (1.0 / 15));
  series = 1.0 / 9 + (square * (1.0 / 11 + (square * series)));
  series = 1.0 / 5 + (square * (1.0 / 7 + (square * series)));
  series = 1 + (square * (1.0 / 3 + (square * series)));
  return (exponent * std::numbers::ln2) + (2 * ratio * series);
}

/// log(exp(one) + exp(other)), without overflow.
[[gnu::always_inline]] constexpr double log_add(double one, double other) {
  const double high = one > other ? one : other;
  const double low = one > other ? other : one;
  return high + log(1 + exp(low - high));
}

}  // namespace weir::portable
