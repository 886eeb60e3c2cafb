// Reads CSV with a header, by column name, and says where and why a cell cannot be used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// Every failure is an InputError that reads "file:line: column: cause".
class CsvTable {
 public:
  /// The header is the first line that has `key_column`; a title may stand above it. Its letter
  /// case is free, and its separator (comma, semicolon or tab) is the file's. The text must outlive
  /// the table.
  CsvTable(std::string file, std::string_view text, std::string_view key_column);
  ~CsvTable();
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  /// Whether the name stands on one of the lines where a header may.
  static bool mentions(std::string_view text, std::string_view column);

  [[nodiscard]] bool has(std::string_view column) const { return columns_.contains(column); }
  void require(std::string_view column, std::string_view advice = {}) const;

  /// Moves to the next row that is not empty, if there is one.
  bool next_row();

  /// Empty for a column that the table lacks.
  [[nodiscard]] std::string_view text(std::string_view column) const;
  /// From 0 to `most`.
  [[nodiscard]] std::int64_t number(std::string_view column, std::int64_t most) const;
  /// With a decimal point if it has a fraction.
  [[nodiscard]] double real(std::string_view column, double most, double least = 0) const;

  [[nodiscard]] std::size_t line() const { return line_; }
  [[noreturn]] void fail(std::string_view column, std::string_view cause) const;

 private:
  class Parser;

  bool read_row();
  bool read_header(std::string_view key_column);

  std::string file_;
  std::string_view rest_;
  std::unique_ptr<Parser> parser_;
  std::map<std::string, std::size_t, std::less<>> columns_;
  std::size_t width_ = 0;  // Up to the header's last name.
  std::vector<std::string> cells_;
  std::size_t line_ = 0;  // On which the row starts.
  std::size_t lines_read_ = 0;
};

}  // namespace weir
