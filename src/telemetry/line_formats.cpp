// Prometheus's text format, and InfluxDB's line protocol.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "codec/text.hpp"
#include "telemetry/parsing.hpp"

namespace weir::telemetry {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at(char letter) const { return rest_.starts_with(letter); }

  bool take(char letter) {
    const bool there = at(letter);
    rest_.remove_prefix(there ? 1 : 0);
    return there;
  }

  void expect(char letter, std::string_view what) {
    if (!take(letter)) {
      refuse(what);
    }
  }

  [[noreturn]] void refuse(std::string_view what) const {
    Field{}.refuse("expected " + std::string{what} +
                   (rest_.empty() ? " before the line's end" : " at " + in_quotes(rest_)));
  }

  void skip_blanks() {
    word([](char letter) { return letter == ' ' || letter == '\t'; });
  }

  template <typename Belongs>
  std::string_view word(Belongs belongs) {
    const std::string_view taken{rest_.begin(), std::ranges::find_if_not(rest_, belongs)};
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// The next of the parts that blanks divide.
  std::string_view part() {
    skip_blanks();
    return word([](char letter) { return letter != ' ' && letter != '\t'; });
  }

  /// Up to the first of `ends`. A backslash makes one of `escaped` count as text.
  std::string until(std::string_view ends, std::string_view escaped) {
    std::string text;
    while (!rest_.empty() && ends.find(rest_.front()) == std::string_view::npos) {
      if (at('\\') && rest_.size() > 1 && escaped.find(rest_[1]) != std::string_view::npos) {
        rest_.remove_prefix(1);
        text += at('n') ? '\n' : rest_.front();
      } else {
        text += rest_.front();
      }
      rest_.remove_prefix(1);
    }
    return text;
  }

  std::string quoted() {
    expect('"', "a quoted value");
    std::string text = until("\"", "\"\\n");
    expect('"', "a closing quote");
    return text;
  }

 private:
  std::string_view rest_;
};

bool in_metric_name(char letter) {
  return absl::ascii_isalnum(static_cast<unsigned char>(letter)) || letter == '_' ||
         letter == ':' || letter == '.';
}

/// A metric whose name needs quotes has it among its labels.
void read_labels(Cursor& in, Point& point) {
  for (in.skip_blanks(); !in.take('}'); in.skip_blanks()) {
    const bool in_quotes = in.at('"');
    std::string key = in_quotes ? in.quoted() : std::string{in.word(in_metric_name)};
    in.skip_blanks();
    if (in_quotes && point.name.empty() && !in.at('=')) {
      point.name = std::move(key);
    } else {
      in.expect('=', "a label and '='");
      in.skip_blanks();
      add_tag(point.own, std::move(key), in.quoted());
      in.skip_blanks();
    }
    if (!in.at('}')) {
      in.expect(',', "',' or '}'");
    }
  }
}

double read_field_value(Cursor& in) {
  if (in.at('"')) {
    return value_of(in.quoted());
  }
  const std::string_view text = in.word([](char letter) { return letter != ',' && letter != ' '; });
  const bool whole = text.ends_with('i') || text.ends_with('u');
  const double value = value_of(text.substr(0, text.size() - (whole ? 1 : 0)));
  if (std::isnan(value) && !number_of(text)) {
    Field{}.refuse(in_quotes(text) + " is not a field's value");
  }
  return value;
}

}  // namespace

void read_prometheus_line(std::string_view line, Harvest& harvest) {
  Cursor in{line};
  Point point{.name = std::string{in.word(in_metric_name)}};
  in.skip_blanks();
  if (in.take('{')) {
    read_labels(in, point);
  }
  if (point.name.empty()) {
    Cursor{line}.refuse("a metric's name");
  }
  const Cursor at_value = in;
  const std::optional<double> value = number_of(in.part());
  if (!value) {
    at_value.refuse("a number");
  }
  point.value = *value;
  // OpenMetrics puts an exemplar after a '#'.
  if (const std::string_view stamp = in.part(); !stamp.empty() && stamp != "#") {
    point.time = time_of(stamp);
  }
  if (harvest.wants(point.name)) {
    harvest.add(std::move(point));
  }
}

void read_influx_line(std::string_view line, Harvest& harvest) {
  constexpr std::string_view special = ", =\\";
  Cursor in{line};
  const std::string measurement = in.until(", ", special);
  const auto tags = std::make_shared<Tags>();
  while (in.take(',')) {
    std::string key = in.until(", =", special);
    in.expect('=', "a tag and '='");
    add_tag(*tags, std::move(key), in.until(", ", special));
  }
  in.skip_blanks();
  std::vector<std::pair<std::string, double>> fields;
  do {
    std::string field = in.until(", =", special);
    in.expect('=', "a field and '='");
    fields.emplace_back(std::move(field), read_field_value(in));
  } while (in.take(','));
  const std::string_view stamp = in.part();
  const std::optional<WallTime> time = stamp.empty() ? std::nullopt : time_of(stamp);
  for (const auto& [field, value] : fields) {
    if (std::string name = telegraf_name(measurement, field); harvest.wants(name)) {
      harvest.add({.name = std::move(name), .value = value, .time = time, .common = tags});
    }
  }
}

}  // namespace weir::telemetry
