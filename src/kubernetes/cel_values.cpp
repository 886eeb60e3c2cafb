#include "kubernetes/cel_values.hpp"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "codec/quantity.hpp"

namespace weir::kubernetes {
namespace {

using Arguments = std::span<const Json>;

const std::string& string_of(const Json& value) {
  if (!value.is_string()) {
    throw Unusable{"a " + std::string{value.type_name()} + " is used as a string"};
  }
  return text(value);
}

Json finds(Arguments given) {
  const RE2 pattern(string_of(given[1]), RE2::Quiet);
  if (!pattern.ok()) {
    throw Unusable{"the pattern is bad: " + pattern.error()};
  }
  return RE2::PartialMatch(string_of(given[0]), pattern);
}

template <std::size_t Part>
Json version_part(Arguments given) {
  if (!given[0].contains("#version")) {
    throw Unusable{"only a version has a major, a minor and a patch number"};
  }
  return given[0]["#version"][Part];
}

constexpr auto cel_functions = std::to_array<CelFunction>({
    {"quantity", false, 1, [](Arguments given) { return quantity_value(given[0]); }},
    {"semver", false, 1, [](Arguments given) { return version_value(given[0]); }},
    {"compareTo", true, 2, [](Arguments given) -> Json { return order_of(given[0], given[1]); }},
    {"isGreaterThan", true, 2,
     [](Arguments given) -> Json { return order_of(given[0], given[1]) > 0; }},
    {"isLessThan", true, 2,
     [](Arguments given) -> Json { return order_of(given[0], given[1]) < 0; }},
    {"major", true, 1, version_part<0>},
    {"minor", true, 1, version_part<1>},
    {"patch", true, 1, version_part<2>},
    {"startsWith", true, 2,
     [](Arguments given) -> Json { return string_of(given[0]).starts_with(string_of(given[1])); }},
    {"endsWith", true, 2,
     [](Arguments given) -> Json { return string_of(given[0]).ends_with(string_of(given[1])); }},
    {"contains", true, 2,
     [](Arguments given) -> Json {
       return string_of(given[0]).find(string_of(given[1])) != std::string::npos;
     }},
    {"matches", true, 2, finds},
    {"lowerAscii", true, 1,
     [](Arguments given) -> Json { return absl::AsciiStrToLower(string_of(given[0])); }},
    {"upperAscii", true, 1,
     [](Arguments given) -> Json { return absl::AsciiStrToUpper(string_of(given[0])); }},
});

}  // namespace

Json quantity_value(const Json& typed) {
  try {
    return {{"#quantity", parse_milli(string_of(typed), {}).count}};
  } catch (const BadField& bad) {
    throw Unusable{bad.what()};
  }
}

/// A pre-release comes before its release, and its numbers before its words.
Json version_value(const Json& typed) {
  static const RE2 form(R"((\d+)\.(\d+)\.(\d+)(?:-([0-9A-Za-z.-]+))?(?:\+.*)?)");
  static const RE2 part(R"((?:(\d{1,18})|([^.]+))(?:\.|$))");
  std::array<std::int64_t, 3> numbers{};
  std::string early;
  if (!RE2::FullMatch(string_of(typed), form, numbers.data(), &numbers[1], &numbers[2], &early)) {
    throw Unusable{"'" + text(typed) + "' is no semantic version"};
  }
  Json parts = numbers;
  parts.push_back(early.empty());
  std::string digits;
  std::string word;
  for (re2::StringPiece left{early}; RE2::Consume(&left, part, &digits, &word);) {
    parts.push_back(digits.empty() ? Json(word) : Json(std::stoll(digits)));
  }
  return {{"#version", std::move(parts)}};
}

int order_of(const Json& one, const Json& other) {
  const auto kind_of = [](const Json& value) -> std::string {
    return value.contains("#quantity")  ? "quantity"
           : value.contains("#version") ? "version"
                                        : value.type_name();
  };
  if (kind_of(one) != kind_of(other) || kind_of(one) == "object" || one.is_array()) {
    throw Unusable{"a " + kind_of(one) + " cannot be compared with a " + kind_of(other)};
  }
  return one < other ? -1 : other < one ? 1 : 0;
}

const CelFunction* find_function(std::string_view name, bool method, std::size_t arguments) {
  const auto* const found = std::ranges::find_if(cel_functions, [&](const CelFunction& one) {
    return one.name == name && one.method == method && one.arguments == arguments;
  });
  return found != cel_functions.end() ? found : nullptr;
}

}  // namespace weir::kubernetes
