// The JSON of Telegraf, of prometheus-kafka-adapter and of gnmic.
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <cmath>

#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "telemetry/parsing.hpp"

namespace weir::telemetry {
namespace {

using nlohmann::json;

json parse_json(std::string_view text) {
  try {
    return json::parse(text);
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    Field{}.refuse("not JSON: " + printable(cause.substr(cause.find(']') + 2), limits::name_bytes));
  }
}

/// Null where there is none.
const json& member_of(const json& object, const char* key) {
  static const json none;
  return object.contains(key) ? object[key] : none;
}

std::string text_of(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

double json_value(const json& value) {
  return value.is_number() ? value.get<double>() : value_of(text_of(value));
}

std::optional<WallTime> json_time(const json& value) {
  if (value.is_null()) {
    return std::nullopt;
  }
  const std::string text = text_of(value);
  return number_of(text) ? time_of(text) : parse_time(text, {});
}

std::shared_ptr<const Tags> json_tags(const json& object) {
  auto tags = std::make_shared<Tags>();
  if (object.is_object()) {
    for (const auto& [key, value] : object.items()) {
      add_tag(*tags, key, text_of(value));
    }
  }
  return tags;
}

/// A value may be one object, or an array of them.
template <typename Read>
void each_object(const json& value, Read read) {
  if (value.is_array()) {
    std::for_each(value.begin(), value.end(), read);
  } else {
    read(value);
  }
}

/// For an object whose values share its tags and its time.
template <typename NameOf>
void add_values(const json& object, const json& values, Harvest& harvest, NameOf name_of) {
  const auto tags = json_tags(member_of(object, "tags"));
  const std::optional<WallTime> time = json_time(member_of(object, "timestamp"));
  for (const auto& [key, value] : values.items()) {
    if (std::string name = name_of(key); harvest.wants(name)) {
      harvest.add(
          {.name = std::move(name), .value = json_value(value), .time = time, .common = tags});
    }
  }
}

/// "/openconfig-interfaces:interfaces/interface" is "/interfaces/interface".
std::string without_modules(const std::string& path) {
  std::string plain;
  for (const absl::string_view element : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    plain += '/' + std::string{element.substr(element.find(':') + 1)};
  }
  return plain;
}

}  // namespace

void read_telegraf_json(std::string_view text, Harvest& harvest) {
  const json value = parse_json(text);
  each_object(value.contains("metrics") ? value["metrics"] : value, [&](const json& metric) {
    const json& name = member_of(metric, "name");
    const json& fields = member_of(metric, "fields");
    if (!name.is_string() || !fields.is_object()) {
      Field{}.refuse("a metric of Telegraf has a 'name' and 'fields'");
    }
    add_values(metric, fields, harvest, [&](const std::string& field) {
      return telegraf_name(name.get_ref<const std::string&>(), field);
    });
  });
}

void read_prometheus_json(std::string_view text, Harvest& harvest) {
  each_object(parse_json(text), [&](const json& sample) {
    const json& labels = member_of(sample, "labels");
    const json& name = sample.contains("name") ? sample["name"] : member_of(labels, "__name__");
    if (!name.is_string() || !sample.contains("value")) {
      Field{}.refuse("a sample of prometheus-kafka-adapter has a 'name' and a 'value'");
    }
    if (harvest.wants(name.get_ref<const std::string&>())) {
      harvest.add({.name = name.get<std::string>(),
                   .value = json_value(sample["value"]),
                   .time = json_time(member_of(sample, "timestamp")),
                   .common = json_tags(labels)});
    }
  });
}

void read_gnmic(std::string_view text, Harvest& harvest) {
  each_object(parse_json(text), [&](const json& event) {
    if (const json& values = member_of(event, "values"); values.is_object()) {
      add_values(event, values, harvest, without_modules);
    } else if (!event.is_object() || event.contains("updates") || event.contains("fields") ||
               event.contains("value") || event.contains("resourceMetrics")) {
      // An event may lack any of its parts, so only what is foreign to it tells another format.
      Field{}.refuse("an event of gnmic has 'values'; its output needs 'format: event'");
    }
  });
}

}  // namespace weir::telemetry
