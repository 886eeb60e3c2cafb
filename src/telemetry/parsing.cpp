#include "telemetry/parsing.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir::telemetry {
namespace {

constexpr std::string_view blanks = " \t\r\n";
/// Past so many, the message is in another format, and the rest of it is not read.
constexpr std::size_t most_faults = 1000;

/// The length of the object or array with which the text begins. One that is cut short ends with
/// the line after which it cannot go on. None if it is nested too deep.
std::optional<std::size_t> json_length(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  bool awaits_value = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool opens = letter == '{' || letter == '[';
    if (quoted ? letter == '\n' : opens && at > 0 && !awaits_value && text[at - 1] == '\n') {
      return at;
    }
    if (quoted) {
      at += letter == '\\' ? 1 : 0;
      quoted = letter != '"';
    } else if (letter == '"') {
      quoted = true;
    } else if (opens && ++depth > limits::nesting) {
      return std::nullopt;
    } else if ((letter == '}' || letter == ']') && --depth == 0) {
      return at + 1;
    }
    if (blanks.find(letter) == std::string_view::npos) {
      awaits_value = letter == ',' || letter == ':' || letter == '[';
    }
  }
  return text.size();
}

}  // namespace

bool Harvest::wants(std::string_view name) {
  ++parsed_.values;
  return wanted_(name);
}

void Harvest::add(Point point) {
  if (parsed_.points.size() == points_per_message) {
    Field{}.refuse(fmt::format("a message may hold {} values that Weir reads", points_per_message));
  }
  parsed_.points.push_back(std::move(point));
}

bool Harvest::hopeless() const {
  return parsed_.faults >= most_faults;
}

void Harvest::attempt(std::size_t line, const std::function<void()>& read) {
  try {
    read();
  } catch (const BadField& bad) {
    if (parsed_.faults++ == 0) {
      parsed_.first_fault = line > 0 ? fmt::format("line {}: {}", line, bad.what()) : bad.what();
    }
  }
}

void each_line(std::string_view text, Harvest& harvest, Reader read) {
  for (std::size_t number = 1; !text.empty() && !harvest.hopeless(); ++number) {
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) -
        text.begin());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    const std::size_t first = line.find_first_not_of(blanks);
    if (first != std::string_view::npos && line[first] != '#') {
      line = line.substr(first, line.find_last_not_of(blanks) + 1 - first);
      harvest.attempt(number, [&] { read(line, harvest); });
    }
  }
}

void each_json_value(std::string_view text, Harvest& harvest, Reader read) {
  std::size_t line = 1;
  const auto skip = [&](std::size_t length) {
    line += static_cast<std::size_t>(std::ranges::count(text.substr(0, length), '\n'));
    text.remove_prefix(std::min(length, text.size()));
  };
  for (skip(text.find_first_not_of(blanks)); !text.empty() && !harvest.hopeless();
       skip(text.find_first_not_of(blanks))) {
    const bool opens = text.front() == '{' || text.front() == '[';
    const std::optional<std::size_t> whole = opens ? json_length(text) : std::nullopt;
    const std::size_t length = whole ? *whole : text.find('\n');
    harvest.attempt(line, [&] {
      if (!whole) {
        Field{}.refuse(opens ? fmt::format("JSON is nested more than {} deep", limits::nesting)
                             : "expected a JSON object or array, not " +
                                   in_quotes(text.substr(0, length)));
      }
      read(text.substr(0, length), harvest);
    });
    skip(length);
  }
}

void add_tag(Tags& tags, std::string key, std::string value) {
  if (tags.pairs.size() == labels_per_point) {
    Field{}.refuse(fmt::format("a value may have {} labels", labels_per_point));
  }
  // No name that Weir knows is this long, and each point would pay for it again.
  value.resize(std::min(value.size(), 2 * limits::name_bytes));
  tags.pairs.emplace_back(std::move(key), std::move(value));
}

std::optional<double> number_of(std::string_view text) {
  double value = 0;
  return absl::SimpleAtod({text.data(), text.size()}, &value) ? std::optional{value} : std::nullopt;
}

double value_of(std::string_view text) {
  constexpr auto yes = std::to_array<std::string_view>({"t", "true", "up"});
  constexpr auto no = std::to_array<std::string_view>(
      {"f", "false", "down", "lower_layer_down", "lower-layer-down", "not_present", "not-present"});
  if (const std::optional<double> number = number_of(text)) {
    return *number;
  }
  const std::string word = lower_case(text);
  return std::ranges::count(yes, word) > 0 ? 1 : std::ranges::count(no, word) > 0 ? 0 : NAN;
}

std::optional<WallTime> time_of(std::string_view digits) {
  // In seconds this is the year 5138, and in milliseconds 1973.
  constexpr long double most_seconds = 1e11;
  constexpr long double thousand = 1000;
  std::int64_t whole = 0;
  long double seconds = absl::SimpleAtoi({digits.data(), digits.size()}, &whole)
                            ? static_cast<long double>(whole)
                            : number_of(digits).value_or(-1);
  for (int step = 0; step < 3 && seconds >= most_seconds; ++step) {
    seconds /= thousand;
  }
  if (std::isnan(seconds) || seconds < 0 || seconds >= most_seconds) {
    Field{}.refuse(in_quotes(digits) + " is not a time since 1970");
  }
  const Duration since{std::llround(seconds * thousand * thousand)};
  return seconds > 0 ? std::optional{WallTime{since}} : std::nullopt;
}

std::string telegraf_name(std::string_view measurement, std::string_view field) {
  measurement = measurement.substr(0, limits::name_bytes);
  if (field == "gauge" || field == "counter" || field == "value") {
    return std::string{measurement};
  }
  return measurement == "prometheus" ? std::string{field}
                                     : fmt::format("{}_{}", measurement, field);
}

}  // namespace weir::telemetry
