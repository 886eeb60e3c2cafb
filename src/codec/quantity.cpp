#include "codec/quantity.hpp"

#include <absl/numeric/int128.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <array>
#include <optional>

#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// A factor of 10^ten * 2^two.
struct Suffix {
  std::string_view text;
  int ten = 0;
  int two = 0;
};

constexpr auto suffixes = std::to_array<Suffix>({
    {"n", -9},
    {"u", -6},
    {"m", -3},
    {""},
    {"k", 3},
    {"M", 6},
    {"G", 9},
    {"T", 12},
    {"P", 15},
    {"E", 18},
    {"Ki", 0, 10},
    {"Mi", 0, 20},
    {"Gi", 0, 30},
    {"Ti", 0, 40},
    {"Pi", 0, 50},
    {"Ei", 0, 60},
});

/// So many digits, times the largest binary suffix, fit in 128 bits.
constexpr std::size_t most_digits = 20;
constexpr std::size_t most_characters = 64;

/// The value is digits * 10^ten * 2^two.
struct Number {
  bool negative = false;
  std::string digits;  // With no zero at either end, and so empty for 0.
  int ten = 0;
  int two = 0;
};

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Returns whether the sign is a minus.
bool take_sign(std::string_view& text) {
  const bool minus = text.starts_with('-');
  if (minus || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return minus;
}

std::optional<Suffix> read_suffix(std::string_view text) {
  if (const auto* found = std::ranges::find(suffixes, text, &Suffix::text);
      found != suffixes.end()) {
    return *found;
  }
  if (!text.starts_with('e') && !text.starts_with('E')) {
    return std::nullopt;
  }
  text.remove_prefix(1);
  const bool negative = take_sign(text);
  const std::string_view digits = take_digits(text);
  int exponent = 0;
  if (!text.empty() || digits.size() > 3 ||
      !absl::SimpleAtoi({digits.data(), digits.size()}, &exponent)) {
    return std::nullopt;
  }
  return Suffix{.ten = negative ? -exponent : exponent};
}

std::optional<Number> read_number(std::string_view text) {
  Number number{.negative = take_sign(text)};
  number.digits = take_digits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view fraction = take_digits(text);
    number.digits += fraction;
    number.ten = -static_cast<int>(fraction.size());
  }
  const std::optional<Suffix> suffix = read_suffix(text);
  if (number.digits.empty() || !suffix) {
    return std::nullopt;
  }
  number.ten += suffix->ten;
  number.two = suffix->two;
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  for (; number.digits.ends_with('0'); ++number.ten) {
    number.digits.pop_back();
  }
  return number;
}

/// The quantity times 10^decimals, rounded up.
std::int64_t parse_scaled(std::string_view text, int decimals, const Field& field) {
  const std::optional<Number> number =
      text.size() <= most_characters ? read_number(text) : std::nullopt;
  if (!number) {
    field.refuse(in_quotes(text) +
                 " is not a quantity: a number, then at most one of m k M G T P Ki Mi Gi Ti Pi");
  }
  if (number->digits.empty()) {
    return 0;
  }
  if (number->negative) {
    field.refuse(in_quotes(text) + " is negative");
  }
  absl::uint128 value = 0;
  if (number->digits.size() > most_digits || !absl::SimpleAtoi(number->digits, &value)) {
    field.refuse(fmt::format("{} has more than {} digits", in_quotes(text), most_digits));
  }
  absl::uint128 most = limits::quantity;
  for (int place = 0; place < decimals; ++place) {
    most *= 10;
  }
  value <<= number->two;
  int ten = number->ten + decimals;
  for (; ten > 0 && value <= most; --ten) {
    value *= 10;
  }
  for (; ten < 0; ++ten) {
    value = (value + 9) / 10;
  }
  if (value > most) {
    field.refuse(fmt::format("{} is above the limit of {}", in_quotes(text),
                             quantity_text(BitsPerSecond{limits::quantity})));
  }
  return static_cast<std::int64_t>(value);
}

/// "512m" of memory is half a byte, and always a slip. Kubernetes itself writes "1288490188800m".
std::int64_t parse_whole(std::string_view text, std::string_view unit, const Field& field) {
  const std::int64_t value = parse_scaled(text, 0, field);
  if (text.ends_with('m') && value > 0 && value < 1000) {
    field.refuse(fmt::format("{} means thousandths of {}; for millions write M or Mi",
                             in_quotes(text), unit));
  }
  return value;
}

/// Uses the largest suffix that leaves a whole number.
std::string whole_text(std::int64_t count, bool allow_binary) {
  std::int64_t largest = 1;
  std::string_view name;
  for (const Suffix& suffix : suffixes) {
    std::int64_t factor = std::int64_t{1} << suffix.two;
    for (int place = 0; place < suffix.ten; ++place) {
      factor *= 10;
    }
    if (count != 0 && factor > largest && count % factor == 0 &&
        (allow_binary || suffix.two == 0)) {
      largest = factor;
      name = suffix.text;
    }
  }
  return fmt::format("{}{}", count / largest, name);
}

}  // namespace

Milli parse_milli(std::string_view text, const Field& field) {
  return {parse_scaled(text, 3, field)};
}

Bytes parse_bytes(std::string_view text, const Field& field) {
  return {parse_whole(text, "a byte", field)};
}

BitsPerSecond parse_rate(std::string_view text, const Field& field) {
  return {parse_whole(text, "a bit a second", field)};
}

std::string quantity_text(Milli amount) {
  return amount.count % 1000 == 0 ? decimal_text(amount) : fmt::format("{}m", amount.count);
}

std::string quantity_text(Bytes size) {
  return whole_text(size.count, true);
}

std::string quantity_text(BitsPerSecond rate) {
  return whole_text(rate.count, false);
}

std::string decimal_text(Milli amount) {
  std::string text = std::to_string(amount.count / 1000);
  if (amount.count % 1000 != 0) {
    text += fmt::format(".{:03}", amount.count % 1000);
    text.erase(text.find_last_not_of('0') + 1);
  }
  return text;
}

}  // namespace weir
