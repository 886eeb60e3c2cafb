#include "codec/text.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <numeric>
#include <optional>
#include <vector>

namespace weir {
namespace {

constexpr std::size_t quoted_bytes = 80;

/// Takes one character off the front, or one byte if that begins no character.
std::optional<char32_t> take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  const char* next = text.data();
  const utf::code_point point = utf::utf_traits<char>::decode(next, text.data() + text.size());
  if (point == utf::illegal || point == utf::incomplete) {
    text.remove_prefix(1);
    return std::nullopt;
  }
  text.remove_prefix(static_cast<std::size_t>(next - text.data()));
  return point;
}

bool is_control(char32_t point) {
  const bool ascii_or_latin = point < 0x20 || (point >= 0x7f && point <= 0x9f);
  const bool line_or_direction =
      (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  return ascii_or_latin || line_or_direction;
}

std::string take_printable(std::string_view& text) {
  const std::string_view before = text;
  const std::optional<char32_t> point = take_character(text);
  if (!point) {
    return fmt::format("\\x{:02x}", static_cast<unsigned char>(before.front()));
  }
  if (*point == '\n') {
    return "\\n";
  }
  if (is_control(*point)) {
    return fmt::format("\\u{:04x}", static_cast<unsigned>(*point));
  }
  return std::string{before.substr(0, before.size() - text.size())};
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_character(text)) {
      return false;
    }
  }
  return true;
}

bool is_printable(std::string_view text) {
  while (!text.empty() && text.front() >= ' ' && text.front() <= '~') {
    text.remove_prefix(1);
  }
  while (!text.empty()) {
    const std::optional<char32_t> point = take_character(text);
    if (!point || is_control(*point)) {
      return false;
    }
  }
  return true;
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes && is_printable(text)) {
    return std::string{text};
  }
  constexpr std::string_view ellipsis = "...";
  std::string result;
  std::size_t cut = 0;
  while (!text.empty() && result.size() <= max_bytes) {
    result += take_printable(text);
    if (result.size() + ellipsis.size() <= max_bytes) {
      cut = result.size();
    }
  }
  return result.size() <= max_bytes ? result : result.substr(0, cut).append(ellipsis);
}

std::string in_quotes(std::string_view text) {
  return fmt::format("'{}'", printable(text, quoted_bytes));
}

std::string suggestion(std::string_view name, std::span<const std::string_view> known) {
  const std::string typed = lower_case(name.substr(0, quoted_bytes));
  const auto distance = [&](std::string_view other) { return edit_distance(typed, other); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  // Two edits cover a pair of swapped letters, but turn any short name into any other.
  const std::size_t tolerated = typed.size() <= 3 ? 1 : std::max<std::size_t>(2, typed.size() / 3);
  if (nearest != known.end() && distance(*nearest) <= tolerated) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return fmt::format("expected one of {}", fmt::join(known, ", "));
}

std::string lower_case(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

std::vector<std::string> aligned(const Rows& rows, std::string_view sides) {
  // fmt knows which characters take two columns, and shows it by how much it pads.
  const auto width_of = [](std::string_view text) {
    return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
  };
  std::vector<std::size_t> widths(rows.empty() ? 0 : rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  std::vector<std::string> lines;
  for (const auto& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - width_of(row[column]), ' ');
      const bool right = column < sides.size() && sides[column] == '>';
      line += column == 0 ? "  " : "   ";
      line += right ? padding + row[column] : row[column] + padding;
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace weir
