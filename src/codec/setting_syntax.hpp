// The kinds of value that a setting may have, with their bounds.
#pragma once

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <array>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codec/event_codec.hpp"
#include "codec/field.hpp"
#include "codec/kafka_settings.hpp"
#include "codec/quantity.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"

namespace weir {

/// How one kind of value is typed. What `parse` throws has no path: its caller knows the key.
template <typename Value>
struct Syntax {
  std::string bounds;
  std::function<Value(std::string_view)> parse;
  std::function<std::string(const Value&)> print = [](const Value& value) {
    return fmt::to_string(value);
  };
};

[[noreturn]] inline void refuse_bounds(std::string_view text, std::string_view bounds) {
  Field{}.refuse(fmt::format("{} is not allowed; expected {}", in_quotes(text), bounds));
}

inline Syntax<Duration> duration_within(Duration least, Duration most) {
  const std::string bounds = fmt::format("{} to {}", duration_text(least), duration_text(most));
  const auto parse = [=](std::string_view text) {
    const Duration value = parse_duration(text, {});
    if (value < least || value > most) {
      refuse_bounds(text, bounds);
    }
    return value;
  };
  return {bounds, parse, duration_text};
}

template <typename Value>
Syntax<Value> number_where(const std::string& bounds, const std::function<bool(double)>& allowed) {
  const auto parse = [=](std::string_view text) {
    double value = 0;
    if (!absl::SimpleAtod({text.data(), text.size()}, &value) || !allowed(value) ||
        static_cast<double>(static_cast<Value>(value)) != value) {
      refuse_bounds(text, bounds);
    }
    return static_cast<Value>(value);
  };
  return {bounds, parse};
}

inline Syntax<std::int64_t> count_within(int least, int most) {
  return number_where<std::int64_t>(fmt::format("a whole number from {} to {}", least, most),
                                    [=](double value) { return value >= least && value <= most; });
}

inline Syntax<std::int64_t> count_up_to(int most) {
  return count_within(1, most);
}

inline Syntax<std::int64_t> replica_count() {
  return number_where<std::int64_t>("-1, or a whole number from 1 to 100", [](double value) {
    return value == -1 || (value >= 1 && value <= 100);
  });
}

inline Syntax<double> fraction_below_one() {
  return number_where<double>("a fraction from 0, below 1",
                              [](double value) { return value >= 0 && value < 1; });
}

inline Syntax<double> fraction_above_zero() {
  return number_where<double>("a fraction above 0, up to 1",
                              [](double value) { return value > 0 && value <= 1; });
}

inline Syntax<double> fraction_up_to_one() {
  return number_where<double>("a fraction from 0 to 1",
                              [](double value) { return value >= 0 && value <= 1; });
}

/// The bound also stops a percentage that was typed for a fraction.
inline Syntax<double> part_of_bandwidth() {
  return number_where<double>("a number from 0 to 4, where 0.2 is 20%",
                              [](double value) { return value >= 0 && value <= 4; });
}

inline Syntax<std::int32_t> any_priority() {
  return number_where<std::int32_t>("a whole number that fits in 32 bits", [](double value) {
    using Range = std::numeric_limits<std::int32_t>;
    return value >= Range::min() && value <= Range::max();
  });
}

inline Syntax<std::int32_t> schema_id() {
  return number_where<std::int32_t>("a whole number from 1 that fits in 32 bits", [](double value) {
    return value >= 1 && value <= std::numeric_limits<std::int32_t>::max();
  });
}

inline Syntax<BitsPerSecond> rate_from(BitsPerSecond least) {
  const std::string bounds = fmt::format("{} or more, in bits a second", quantity_text(least));
  const auto parse = [=](std::string_view text) {
    const BitsPerSecond value = parse_rate(text, {});
    if (value < least) {
      refuse_bounds(text, bounds);
    }
    return value;
  };
  return {bounds, parse, [](BitsPerSecond value) { return quantity_text(value); }};
}

inline Syntax<bool> true_or_false() {
  static constexpr auto names = std::to_array<std::string_view>({"true", "false"});
  return {"true, false", [](std::string_view text) { return chosen(text, names, {}) == 0; }};
}

inline Syntax<std::string> any_name() {
  return {"a name", [](std::string_view text) { return required_name(std::string{text}, {}); }};
}

inline Syntax<std::string> any_path() {
  return {"a path, from the folder of this file", [](std::string_view text) {
            if (text.empty() || !is_printable(text)) {
              refuse_bounds(text, "a path");
            }
            return std::string{text};
          }};
}

inline Syntax<std::vector<std::string>> shard_names() {
  return {std::string{shards_rule}, parse_shards, [](const std::vector<std::string>& names) {
            return fmt::to_string(fmt::join(names, ","));
          }};
}

/// For a limit that is lifted by leaving its key out.
template <typename Value>
Syntax<std::optional<Value>> or_none(const Syntax<Value>& syntax) {
  return {syntax.bounds, syntax.parse,
          [=](const std::optional<Value>& value) { return value ? syntax.print(*value) : ""; }};
}

inline Syntax<std::string> one_of(std::span<const std::string_view> names) {
  return {fmt::to_string(fmt::join(names, ", ")),
          [=](std::string_view text) { return std::string{names[chosen(text, names, {})]}; }};
}

template <>
struct Syntax<Format> {
  static constexpr auto names = std::to_array<std::string_view>({"protobuf", "json"});
  std::string bounds = fmt::to_string(fmt::join(names, ", "));

  static Format parse(std::string_view text) {
    return static_cast<Format>(chosen(text, names, {}));
  }
  static std::string print(Format format) {
    return std::string{names.at(static_cast<std::size_t>(format))};
  }
};

}  // namespace weir
