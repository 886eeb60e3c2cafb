#include "sim/scenario/yaml_value.hpp"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "codec/config.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/limits.hpp"

namespace weir::scenario {

YamlValue::YamlValue(const std::filesystem::path& file) : file_(&file), node_(load_yaml(file)) {}

YamlValue::YamlValue(const YamlValue& parent, const YAML::Node& node, std::string key, int line)
    : file_(parent.file_), node_(node), key_(std::move(key)), line_(line) {}

void YamlValue::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}{}{}", place_in(*file_, line_),
                               printable(key_, limits::name_bytes), key_.empty() ? "" : ": ",
                               cause));
}

std::string YamlValue::key_of(std::string_view member) const {
  return fmt::format("{}{}{}", key_, key_.empty() ? "" : ".", member);
}

std::vector<std::pair<std::string, YamlValue>> YamlValue::entries() const {
  if (!node_.IsMap() && !node_.IsNull()) {
    refuse("expected lines of 'key: value', with a space after the colon");
  }
  std::vector<std::pair<std::string, YamlValue>> result;
  std::map<std::string, int> seen;
  for (const auto& pair : node_) {
    const std::string name = pair.first.IsScalar() ? pair.first.Scalar() : "";
    const YamlValue value(*this, pair.second, key_of(name), pair.first.Mark().line);
    if (const auto [first, is_new] = seen.emplace(name, value.line_); !is_new) {
      value.refuse(fmt::format("is given twice, first on line {}", first->second + 1));
    }
    result.emplace_back(name, value);
  }
  return result;
}

void YamlValue::allow(std::initializer_list<std::string_view> keys) const {
  for (const auto& [name, value] : entries()) {
    if (std::ranges::find(keys, name) == keys.end()) {
      value.refuse("unknown key; " + suggestion(name, keys));
    }
  }
}

std::optional<YamlValue> YamlValue::find(std::string_view key) const {
  for (const auto& [name, value] : entries()) {
    if (name == key) {
      return value;
    }
  }
  return std::nullopt;
}

YamlValue YamlValue::get(std::string_view key) const {
  if (const std::optional<YamlValue> value = find(key)) {
    return *value;
  }
  YamlValue(*this, {}, key_of(key), line_).refuse("is required");
}

std::vector<YamlValue> YamlValue::items(std::size_t most) const {
  if (!node_.IsSequence()) {
    return node_.IsNull() ? std::vector<YamlValue>{} : std::vector{*this};
  }
  if (node_.size() > most) {
    refuse(fmt::format("has {} entries, and the limit is {}", node_.size(), most));
  }
  std::vector<YamlValue> result;
  for (const auto& item : node_) {
    result.push_back({*this, item, fmt::format("{}[{}]", key_, result.size()), item.Mark().line});
  }
  return result;
}

std::vector<YamlValue> YamlValue::items_of(std::string_view key, std::size_t most) const {
  const std::optional<YamlValue> list = find(key);
  return list ? list->items(most) : std::vector<YamlValue>{};
}

std::string YamlValue::text() const {
  if (node_.IsNull()) {
    refuse("has no value; give one, or remove the key");
  }
  if (!node_.IsScalar()) {
    refuse(fmt::format("expected one value, not a {}", node_.IsMap() ? "map" : "list"));
  }
  return node_.Scalar();
}

std::string YamlValue::name() const {
  return parsed(required_name);
}

bool YamlValue::boolean() const {
  bool value = false;
  if (!absl::SimpleAtob(text(), &value)) {
    refuse(in_quotes(text()) + " is not allowed; expected true or false");
  }
  return value;
}

double YamlValue::number(double least, double most) const {
  double value = 0;
  if (!absl::SimpleAtod(text(), &value) || std::isnan(value) || value < least || value > most) {
    refuse(fmt::format("{} is not allowed; expected a number from {} to {}", in_quotes(text()),
                       least, most));
  }
  return value;
}

std::int64_t YamlValue::integer(std::int64_t least, std::int64_t most) const {
  const double value = number(static_cast<double>(least), static_cast<double>(most));
  if (value != std::floor(value)) {
    refuse(in_quotes(text()) + " is not a whole number");
  }
  return static_cast<std::int64_t>(value);
}

Duration YamlValue::duration(Duration least, Duration most) const {
  const Duration value = parsed(parse_duration);
  if (value < least || value > most) {
    refuse(fmt::format("{} is not allowed; expected {} to {}", in_quotes(text()),
                       duration_text(least), duration_text(most)));
  }
  return value;
}

}  // namespace weir::scenario
