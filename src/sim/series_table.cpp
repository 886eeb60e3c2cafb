#include "sim/series_table.hpp"

#include <utility>
#include "codec/text.hpp"

namespace weir {

SeriesTable::SeriesTable(std::string file, std::string_view text, double least)
    : CsvTable(std::move(file), text, "timestamp_s"), least_(least) {
  require("series");
  require("value");
}

double SeriesTable::time() const {
  constexpr double latest = 1e11;  // In milliseconds, today's date is beyond it.
  return real("timestamp_s", latest);
}

void SeriesTable::add_to(SeriesReadings& readings) const {
  if (const std::string cell = lower_case(text("value"));
      cell.empty() || cell == "nan" || cell == "na" || cell == "n/a" || cell == "null") {
    return;
  }
  const double value = real("value", highest_value, least_);
  if (readings.emplace_hint(readings.end(), time(), value)->second != value) {
    fail("timestamp_s", "the series already has another value at this time");
  }
}

}  // namespace weir
