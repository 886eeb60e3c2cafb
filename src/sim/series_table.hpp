// Reads recorded series from CSV, `series,timestamp_s,value`, a row at a time.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include "sim/csv_table.hpp"

namespace weir {

/// By time in seconds, whatever the order of the rows.
using SeriesReadings = std::map<double, double>;

class SeriesTable : public CsvTable {
 public:
  static constexpr double highest_value = 1e18;

  /// No value may be below `least`.
  SeriesTable(std::string file, std::string_view text, double least = 0);

  [[nodiscard]] std::string_view series() const { return text("series"); }
  [[nodiscard]] double time() const;
  /// Adds the row, unless its value is missing. Refuses another value for a time that has one.
  void add_to(SeriesReadings& readings) const;

 private:
  double least_;
};

}  // namespace weir
