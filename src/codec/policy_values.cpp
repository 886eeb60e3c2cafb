#include "codec/policy_values.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include "codec/resource_list.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {

Syntax<double> number_up_to(double most) {
  return number_where<double>(fmt::format("a number from 0 to {}", most),
                              [=](double value) { return value >= 0 && value <= most; });
}

Syntax<double> any_percent() {
  Syntax<double> syntax = number_up_to(100);
  syntax.parse = [number = syntax.parse](std::string_view text) {
    return number(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  };
  return syntax;
}

Labels labels_in(const ConfigEntry& map, ConfigWalk& walk) {
  Labels labels = walk.names_of(map);
  check_entries(labels.size(), limits::entries_per_list, {});
  return labels;
}

void each_resource_in(const ConfigEntry& map, ConfigWalk& walk,
                      const std::function<void(const std::string&, const std::string&)>& take) {
  if (!map.value.IsMap()) {
    Field{}.refuse("expected a figure for each resource, as in {gpu: 4, cpu: 32}");
  }
  check_entries(map.value.size(), limits::entries_per_list, {});
  for (const ConfigEntry& entry : walk.entries_of(map, "/")) {
    walk.attempt(entry, [&] {
      // A cap on 'GPU' would be one on a named resource, and leave the cards with none.
      const std::string lower = lower_case(entry.name);
      for (const std::string_view known : built_in_resources) {
        if (entry.name != known && (lower == known || lower == std::string{known} + 's')) {
          Field{}.refuse(fmt::format("did you mean '{}'?", known));
        }
      }
      take(required_name(entry.name, {}), single_value(entry.value));
    });
  }
}

Units units_in(const ConfigEntry& map, ConfigWalk& walk) {
  Units units;
  each_resource_in(map, walk, [&](const std::string& resource, const std::string& text) {
    units[resource] = static_cast<std::int64_t>(parse_amount(resource, text, {}));
  });
  return units;
}

std::vector<std::string> names_in(const ConfigEntry& entry) {
  std::set<std::string> names;
  if (entry.value.IsSequence()) {
    check_entries(entry.value.size(), limits::entries_per_list, {});
    for (const YAML::Node& item : entry.value) {
      names.insert(required_name(single_value(item), {}));
    }
  } else {
    const std::string& name = *names.insert(required_name(single_value(entry.value), {})).first;
    if (name.find(',') != std::string::npos) {
      Field{}.refuse(fmt::format("write several as a list: [{}]", name));
    }
  }
  if (names.empty()) {
    Field{}.refuse("the list is empty; name at least one, or remove the key");
  }
  return {names.begin(), names.end()};
}

void each_named(const ConfigEntry& list, ConfigWalk& walk, std::size_t most, std::string_view noun,
                const std::function<void(const ConfigEntry&)>& read) {
  std::map<std::string, int> lines;
  for (const ConfigEntry& item :
       walk.items_of(list, most, fmt::format("each {} begins with '- '", noun))) {
    const auto text_of = [&](const char* key) {
      const YAML::Node value = item.value.IsMap() ? item.value[key] : YAML::Node{};
      return value && value.IsScalar() ? value.Scalar() : "";
    };
    const std::string name = text_of("name");
    if (const auto [first, is_new] = lines.emplace(name, item.line); !is_new && !name.empty()) {
      walk.note(
          item.line, item.key + ".name",
          fmt::format("{} is named twice, first on line {}", in_quotes(name), first->second + 1));
    }
    const std::string known_as = name.empty() ? text_of("cluster") : name;
    walk.set_subject(known_as.empty() ? "" : fmt::format("{} {}", noun, in_quotes(known_as)));
    read(item);
    walk.set_subject({});
  }
}

}  // namespace weir
