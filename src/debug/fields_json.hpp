// Any value of the engine's state as JSON, with its members named as WEIR_FIELDS lists them.
#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <nlohmann/json.hpp>

#include <string>

#include "codec/image_format.hpp"
#include "codec/time.hpp"
#include "core/model/decision.hpp"

namespace weir::debug {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 are replaced. With an indent of -1 it is one line.
inline std::string json_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
Json json_of(const Value& value);

struct JsonMembers {
  template <typename... Members>
  void operator()(const char* names, const Members&... members) {
    const auto list = absl::StrSplit(names, ',');
    auto name = list.begin();
    const auto next_name = [&] {
      return std::string{absl::StripSuffix(absl::StripAsciiWhitespace(*name++), "_")};
    };
    ((json[next_name()] = json_of(members)), ...);
  }

  Json json = Json::object();
};

template <image::Map Entries>
Json entries_json(const Entries& map) {
  constexpr bool named = std::is_same_v<typename Entries::key_type, std::string>;
  Json json = named ? Json::object() : Json::array();
  for (const auto* entry : image::in_key_order(map)) {
    if constexpr (named) {
      // Appended, since a lookup in an ordered object takes linear time.
      json.get_ref<Json::object_t&>().emplace_back(entry->first, json_of(entry->second));
    } else {
      json.push_back({{"key", json_of(entry->first)}, {"value", json_of(entry->second)}});
    }
  }
  return json;
}

/// Rates are in bits a second, sizes in bytes, and shares in cores or cards. A time on the engine's
/// clocks is the duration since the shard began.
template <typename Value>
Json json_of(const Value& value) {
  using image::is_a;
  if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    return value;
  } else if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, DecisionId>) {
    if constexpr (requires { to_text(value); }) {
      return to_text(value);
    } else {
      return static_cast<int>(value);
    }
  } else if constexpr (image::HasFields<const Value, JsonMembers>) {
    JsonMembers members;
    value.fields(members);
    return std::move(members.json);
  } else if constexpr (std::is_same_v<Value, Milli>) {
    return value.real() / whole_card.real();
  } else if constexpr (is_a<Value, Amount>) {
    return value.count;
  } else if constexpr (std::is_same_v<Value, Duration>) {
    return value < Duration{} ? "-" + duration_text(-value) : duration_text(value);
  } else if constexpr (is_a<Value, std::chrono::time_point>) {
    if (value == Value::min() || value == Value::max()) {
      return nullptr;
    }
    if constexpr (std::is_same_v<Value, WallTime>) {
      return time_text(value);
    } else {
      return json_of(value.time_since_epoch());
    }
  } else if constexpr (is_a<Value, std::optional> || is_a<Value, std::shared_ptr> ||
                       std::is_pointer_v<Value>) {
    return value ? json_of(*value) : Json{};
  } else if constexpr (is_a<Value, std::pair>) {
    return Json::array({json_of(value.first), json_of(value.second)});
  } else if constexpr (image::Map<Value>) {
    return entries_json(value);
  } else {
    Json items = Json::array();
    for (const auto& item : value) {
      items.push_back(json_of(item));
    }
    return items;
  }
}

}  // namespace weir::debug
