// Durations and calendar times, as text and as Protobuf timestamps.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "codec/field.hpp"
#include "core/model/units.hpp"

namespace google::protobuf {
class Timestamp;
}

namespace weir {

/// A hundred years: far from overflow when added to any time.
inline constexpr Duration longest_duration = std::chrono::hours{876'000};

// What parses or reads throws BadField.

/// "500ms", "1h30m", "0s". Rounds up to a microsecond.
Duration parse_duration(std::string_view text, const Field& field);
/// Exact, unlike `to_text`.
std::string duration_text(Duration duration);

/// RFC 3339, with any offset. Rounds down to a microsecond.
WallTime parse_time(std::string_view text, const Field& field);
/// RFC 3339, in UTC, with 0, 3 or 6 decimals as in Protobuf's JSON.
std::string time_text(WallTime time);

/// From 1970 to 9999. Rounds down to a microsecond.
WallTime read_time(const google::protobuf::Timestamp& stamp, const Field& field);
WallTime read_time(std::int64_t seconds, std::int32_t nanos, const Field& field);
void write_time(WallTime time, google::protobuf::Timestamp& stamp);

}  // namespace weir
