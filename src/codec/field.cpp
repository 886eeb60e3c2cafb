#include "codec/field.hpp"

#include <fmt/format.h>

#include <cmath>

#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {

std::string Field::path() const {
  std::string text;
  for (const Field* step = this; step != nullptr; step = step->parent_) {
    std::string part = printable(step->name_, limits::name_bytes);
    if (step->index_) {
      part += fmt::format("[{}]", *step->index_);
    }
    text.insert(0, part.empty() || text.empty() ? part : part + '.');
  }
  return text;
}

void Field::refuse(const std::string& cause) const {
  throw BadField{path(), cause};
}

std::string required_name(std::string_view name, const Field& field) {
  if (name.empty()) {
    field.refuse("a name is required");
  }
  return optional_name(name, field);
}

std::string optional_name(std::string_view name, const Field& field) {
  check_bytes(name, limits::name_bytes, field);
  if (!is_printable(name)) {
    field.refuse(in_quotes(name) + " holds a control character");
  }
  return std::string{name};
}

std::string pool_path(const std::string& path, const Field& field) {
  optional_name(path, field);
  const bool has_empty_part =
      path.find("//") != std::string::npos || (path.size() > 1 && path.ends_with('/'));
  if (!path.empty() && (!path.starts_with('/') || has_empty_part)) {
    field.refuse(in_quotes(path) + " is not a path such as /ml/vision");
  }
  return path;
}

double checked_number(double value, double most, const Field& field) {
  if (!std::isfinite(value)) {
    field.refuse(fmt::format("{} is not a finite number; leave out what is not known", value));
  }
  if (value < 0) {
    field.refuse(fmt::format("{} is negative", value));
  }
  if (value > most) {
    field.refuse(fmt::format("{} is above the limit of {}", value, most));
  }
  return std::abs(value);  // Turns -0 into 0.
}

double checked_fraction(double value, const Field& field) {
  if (value > 1 && value <= 100) {
    field.refuse(
        fmt::format("{0} is not a fraction from 0 to 1; for {0}% write {1:g}", value, value / 100));
  }
  return checked_number(value, 1, field);
}

int checked_integer(int value, int least, int most, const Field& field) {
  if (value < least || value > most) {
    field.refuse(fmt::format("{} is not from {} to {}", value, least, most));
  }
  return value;
}

void check_entries(std::size_t count, std::size_t most, const Field& field) {
  if (count > most) {
    field.refuse(fmt::format("has {} entries; the limit is {}", count, most));
  }
}

void check_bytes(std::string_view text, std::size_t most, const Field& field) {
  if (text.size() > most) {
    field.refuse(fmt::format("is {} bytes long; the limit is {}", text.size(), most));
  }
}

std::size_t chosen(std::string_view text, std::span<const std::string_view> choices,
                   const Field& field) {
  const auto found = std::ranges::find(choices, lower_case(text));
  if (found == choices.end()) {
    field.refuse(fmt::format("{} is not one of {}", in_quotes(text), fmt::join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

void refuse_repeat(std::string_view name, const Field& field) {
  field.refuse(in_quotes(name) + " is named twice");
}

}  // namespace weir
