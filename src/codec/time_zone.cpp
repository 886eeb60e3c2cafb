#include "codec/time_zone.hpp"

#include <absl/time/time.h>
#include <fmt/format.h>
#include <algorithm>
#include <cctype>
#include "codec/field.hpp"
#include "codec/text.hpp"

namespace weir {

ZoneTable zone_named(const std::string& name) {
  // The library also takes paths, and 'localtime', which would make a window depend on the machine.
  const bool is_name = !name.empty() &&
                       std::isupper(static_cast<unsigned char>(name.front())) != 0 &&
                       name.find_first_of(".:") == std::string::npos;
  absl::TimeZone zone;
  if (!is_name || !absl::LoadTimeZone(name, &zone)) {
    Field{}.refuse(
        fmt::format("{} is not a known time zone; write its IANA name, in that letter case, such "
                    "as Europe/Berlin or UTC",
                    in_quotes(name)));
  }
  const absl::Time end = absl::FromCivil(absl::CivilYear{2100}, absl::UTCTimeZone());
  absl::Time time = absl::UnixEpoch();
  ZoneTable table{std::chrono::seconds{zone.At(time).offset}};
  for (absl::TimeZone::CivilTransition next; zone.NextTransition(time, &next);) {
    time = zone.At(next.to).trans;
    if (time >= end) {
      break;
    }
    table.changes.push_back(
        {WallTime{Duration{absl::ToUnixMicros(time)}}, std::chrono::seconds{zone.At(time).offset}});
  }
  return table;
}

}  // namespace weir
