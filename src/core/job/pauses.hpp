// Pauses that grow with each further try.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "core/model/units.hpp"

namespace weir {

inline Duration doubled(Duration first, std::int32_t times, Duration most) {
  for (; times > 0 && first < most && first > Duration{}; --times) {
    first *= 2;
  }
  return std::min(first, most);
}

/// For a command that is never given up, after it has been sent `sends` times.
inline Duration repeat_pause(Duration timeout, std::int32_t sends) {
  return doubled(timeout, sends, std::max<Duration>(timeout, std::chrono::hours{1}));
}

}  // namespace weir
