// The units of the core. Amounts are integers, so that the ledger is exact.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

#include "core/model/fields.hpp"

namespace weir {

using Duration = std::chrono::microseconds;

/// Calendar time. It stamps decisions and samples, and no time-out depends on it.
using WallTime = std::chrono::sys_time<Duration>;

/// Time since the shard's first tick, not counting outages. It never runs backwards.
struct EngineClock {};
using EngineTime = std::chrono::time_point<EngineClock, Duration>;

template <typename Unit>
struct Amount {
  std::int64_t count = 0;

  auto operator<=>(const Amount&) const = default;
  Amount operator+(Amount other) const { return {count + other.count}; }
  Amount operator-(Amount other) const { return {count - other.count}; }
  Amount operator*(std::int64_t factor) const { return {count * factor}; }
  Amount& operator+=(Amount other) { return *this = *this + other; }
  Amount& operator-=(Amount other) { return *this = *this - other; }
  explicit operator bool() const { return count != 0; }
  [[nodiscard]] double real() const { return static_cast<double>(count); }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Amount amount) {
    return Hash::combine(std::move(hash), amount.count);
  }
};

using BitsPerSecond = Amount<struct BitsPerSecondUnit>;
using Bytes = Amount<struct BytesUnit>;
/// Thousandths of a core, of a card or of a named resource.
using Milli = Amount<struct MilliUnit>;

inline constexpr Milli whole_card{1000};

inline double in_hours(Duration duration) {
  return std::chrono::duration<double, std::ratio<3600>>(duration).count();
}

// Amounts for people to read, rounded: "19.998G", "1.5Gi", "0.5", "1.2ms", "0.01%".
std::string to_text(BitsPerSecond rate);
std::string to_text(Bytes size);
std::string to_text(Milli amount);
std::string to_text(Duration duration);
std::string to_text(WallTime time);  // To the minute.
std::string percent_text(double fraction);

}  // namespace weir
