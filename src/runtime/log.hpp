// The service's log, on standard error. It keeps spdlog's headers out of every other file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/units.hpp"

namespace weir {

enum class Severity : std::uint8_t { info, warning, error };

/// Writes one line, with control characters escaped. Safe from any thread.
void log(Severity severity, std::string_view message);

/// Leaves out what is less severe.
void set_log_threshold(Severity severity);

/// From now on each line is a JSON object: `time`, `level`, `message` and, where known, `shard`.
void log_as_json();

/// While it lives, every line that this thread logs names the shard.
class LogSubject {
 public:
  explicit LogSubject(std::string_view shard);
  ~LogSubject();
  LogSubject(const LogSubject&) = delete;
  LogSubject& operator=(const LogSubject&) = delete;

 private:
  std::string outer_;
};

/// Keeps a lasting trouble to one line every half minute.
class LogThrottle {
 public:
  static constexpr Duration interval = std::chrono::seconds{30};

  bool allows(Duration steady) {
    if (last_ && steady - *last_ < interval) {
      return false;
    }
    last_ = steady;
    return true;
  }

 private:
  std::optional<Duration> last_;
};

}  // namespace weir
