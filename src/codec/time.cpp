#include "codec/time.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/util/time_util.h>

#include "codec/text.hpp"

namespace weir {
namespace {

constexpr std::int64_t last_second = 253'402'300'799;  // Of the year 9999.
constexpr const char* time_format = "%Y-%m-%d%ET%H:%M:%E*S%Ez";

}  // namespace

Duration parse_duration(std::string_view text, const Field& field) {
  absl::Duration duration;
  if (!absl::ParseDuration({text.data(), text.size()}, &duration)) {
    field.refuse(in_quotes(text) +
                 " is not a duration: numbers with the units h, m, s, ms or us, such as 1h30m");
  }
  if (duration < absl::ZeroDuration()) {
    field.refuse(in_quotes(text) + " is negative");
  }
  if (duration > absl::FromChrono(longest_duration)) {
    field.refuse(fmt::format("{} is above the limit of {}", in_quotes(text),
                             duration_text(longest_duration)));
  }
  return absl::ToChronoMicroseconds(absl::Ceil(duration, absl::Microseconds(1)));
}

std::string duration_text(Duration duration) {
  return duration == Duration{} ? "0s" : absl::FormatDuration(absl::FromChrono(duration));
}

WallTime parse_time(std::string_view text, const Field& field) {
  absl::Time time;
  if (!absl::ParseTime(time_format, {text.data(), text.size()}, &time, nullptr)) {
    field.refuse(in_quotes(text) + " is not an RFC 3339 time, such as 2026-01-05T00:00:00Z");
  }
  if (time < absl::UnixEpoch() || absl::ToUnixSeconds(time) > last_second) {
    field.refuse(in_quotes(text) + " is not in the years 1970 to 9999");
  }
  return WallTime{Duration{absl::ToUnixMicros(time)}};
}

std::string time_text(WallTime time) {
  google::protobuf::Timestamp stamp;
  write_time(time, stamp);
  return google::protobuf::util::TimeUtil::ToString(stamp);
}

WallTime read_time(const google::protobuf::Timestamp& stamp, const Field& field) {
  return read_time(stamp.seconds(), stamp.nanos(), field);
}

WallTime read_time(std::int64_t seconds, std::int32_t nanos, const Field& field) {
  if (seconds < 0 || seconds > last_second) {
    field.refuse(fmt::format("{} seconds since 1970 is not in the years 1970 to 9999", seconds));
  }
  const int nanoseconds = checked_integer(nanos, 0, 999'999'999, field.member("nanos"));
  return WallTime{std::chrono::seconds{seconds} + Duration{nanoseconds / 1000}};
}

void write_time(WallTime time, google::protobuf::Timestamp& stamp) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  stamp.set_seconds(second.time_since_epoch().count());
  stamp.set_nanos(static_cast<std::int32_t>(std::chrono::nanoseconds{time - second}.count()));
}

}  // namespace weir
