// Pauses that grow with each further try.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "core/model/policy.hpp"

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

/// How long a task stays where it is, after so many moves in a row that were aborted or futile.
inline Duration cooldown_after(const MigrationPolicy& policy, std::int32_t setbacks) {
  constexpr int most_cooldowns = 32;
  return doubled(policy.cooldown, setbacks, policy.cooldown * most_cooldowns);
}

}  // namespace weir
