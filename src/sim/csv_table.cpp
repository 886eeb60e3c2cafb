#include "sim/csv_table.hpp"

#include <absl/strings/ascii.h>
#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "codec/config.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

constexpr std::size_t max_row_bytes = std::size_t{64} * 1024;
constexpr std::size_t max_title_lines = 20;
/// A row above the header with this many cells filled is data, which skipping would lose.
constexpr std::size_t cells_of_data = 4;

/// Removes the first line from `text`, and returns it with its LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

std::string column_name(std::string text) {
  absl::AsciiStrToLower(&text);
  std::ranges::replace(text, ' ', '_');
  return text;
}

/// As `take_line`, with the line spelt as names of columns are.
std::string take_names(std::string_view& text) {
  return column_name(std::string(take_line(text).substr(0, max_row_bytes)));
}

/// The separator on the first line that holds `key_column`.
char find_separator(std::string_view text, std::string_view key_column) {
  for (std::size_t count = 0; count <= max_title_lines; ++count) {
    const std::string line = take_names(text);
    const std::size_t separator = line.find_first_of(",;\t");
    if (line.find(key_column) != std::string::npos && separator != std::string::npos) {
      return line[separator];
    }
  }
  return ',';
}

bool filled(const std::string& cell) {
  return !cell.empty();
}

}  // namespace

/// Owns a libcsv parser, and gathers the cells of one row.
class CsvTable::Parser {
 public:
  explicit Parser(char separator) {
    csv_init(&handle_, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&handle_, static_cast<unsigned char>(separator));
  }
  ~Parser() { csv_free(&handle_); }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  /// These return false for a misplaced or unclosed quote.
  bool feed(std::string_view bytes) {
    return csv_parse(&handle_, bytes.data(), bytes.size(), on_cell, on_row, this) == bytes.size();
  }
  bool finish() { return csv_fini(&handle_, on_cell, on_row, this) == 0; }

  [[nodiscard]] bool has_row() const { return has_row_; }
  std::vector<std::string> take_row() {
    has_row_ = false;
    return std::exchange(cells_, {});
  }

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) {
    static_cast<Parser*>(self)->cells_.emplace_back(
        absl::StripAsciiWhitespace({static_cast<const char*>(bytes), size}));
  }
  static void on_row(int /*terminator*/, void* self) {
    static_cast<Parser*>(self)->has_row_ = true;
  }

  csv_parser handle_{};
  std::vector<std::string> cells_;
  bool has_row_ = false;
};

CsvTable::CsvTable(std::string file, std::string_view text, std::string_view key_column)
    : file_(std::move(file)),
      rest_(text),
      parser_(std::make_unique<Parser>(find_separator(text, key_column))) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{}: holds NUL bytes, as UTF-16 or a compressed file does; it must be CSV in UTF-8",
        file_));
  }
  if (!read_header(key_column)) {
    throw InputError(
        fmt::format("{}:1: {}: no header with this column, separated by commas, semicolons or tabs",
                    file_, key_column));
  }
}

CsvTable::~CsvTable() = default;

bool CsvTable::mentions(std::string_view text, std::string_view column) {
  for (std::size_t count = 0; count <= max_title_lines; ++count) {
    if (take_names(text).find(column) != std::string::npos) {
      return true;
    }
  }
  return false;
}

bool CsvTable::read_header(std::string_view key_column) {
  while (lines_read_ <= max_title_lines && read_row()) {
    std::ranges::transform(cells_, cells_.begin(), column_name);
    if (std::ranges::find(cells_, key_column) == cells_.end()) {
      if (std::cmp_greater_equal(std::ranges::count_if(cells_, filled), cells_of_data)) {
        fail(key_column, "no such column; the first row that is not a title must be the header");
      }
      continue;
    }
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      if (filled(cells_[index])) {
        width_ = index + 1;
        if (!columns_.emplace(cells_[index], index).second) {
          fail(in_quotes(cells_[index]), "the header has this column twice");
        }
      }
    }
    return true;
  }
  return false;
}

void CsvTable::require(std::string_view column, std::string_view advice) const {
  if (!has(column)) {
    fail(column,
         fmt::format("the header has no such column{}{}", advice.empty() ? "" : "; ", advice));
  }
}

bool CsvTable::read_row() {
  std::size_t row_bytes = 0;
  while (!parser_->has_row() && !rest_.empty()) {
    const std::string_view line = take_line(rest_);
    ++lines_read_;
    if (row_bytes == 0) {
      line_ = lines_read_;
    }
    if (row_bytes > 0 || line.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      row_bytes += line.size();
      if (row_bytes > max_row_bytes) {
        fail({},
             fmt::format("the row is over {} bytes long; is a quote left open?", max_row_bytes));
      }
      if (!parser_->feed(line) || (rest_.empty() && !parser_->finish())) {
        fail({}, "a quote is misplaced or left open");
      }
    }
  }
  cells_ = parser_->take_row();
  return !cells_.empty();
}

bool CsvTable::next_row() {
  while (read_row()) {
    if (std::ranges::none_of(cells_, filled)) {
      continue;
    }
    const auto header_end = static_cast<std::ptrdiff_t>(width_);
    if (cells_.size() < width_ || std::any_of(cells_.begin() + header_end, cells_.end(), filled)) {
      fail({}, fmt::format("the row has {} cells, and the header {}", cells_.size(), width_));
    }
    return true;
  }
  return false;
}

std::string_view CsvTable::text(std::string_view column) const {
  const auto found = columns_.find(column);
  return found == columns_.end() ? std::string_view() : cells_[found->second];
}

std::int64_t CsvTable::number(std::string_view column, std::int64_t most) const {
  const std::string_view cell = text(column);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
  // Data frames write 12.0 for 12. Three zeros could be a group of thousands.
  const std::string_view rest(end, cell.end());
  if (error != std::errc() || !(rest.empty() || rest == ".0" || rest == ".00") || value < 0 ||
      value > most) {
    fail(column, fmt::format("{} is not a whole number from 0 to {}, in plain digits",
                             in_quotes(cell), most));
  }
  return value;
}

double CsvTable::real(std::string_view column, double most, double least) const {
  const std::string_view cell = text(column);
  double value = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
  const bool in_range = value >= least && value <= most;
  if (error != std::errc() || end != cell.end() || !in_range) {
    fail(column,
         fmt::format("{} is not a number from {} to {}, in plain digits with a decimal point",
                     in_quotes(cell), least, most));
  }
  return value;
}

void CsvTable::fail(std::string_view column, std::string_view cause) const {
  throw InputError(
      fmt::format("{}:{}: {}{}{}", file_, line_, column, column.empty() ? "" : ": ", cause));
}

}  // namespace weir
