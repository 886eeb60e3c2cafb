#include "codec/config_walk.hpp"

#include <fmt/format.h>

#include "codec/config.hpp"
#include "codec/kafka_settings.hpp"
#include "codec/text.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

constexpr std::size_t most_faults_shown = 100;

bool is_key(std::string name, std::string_view also) {
  std::erase_if(name, [&](char letter) { return also.find(letter) != std::string_view::npos; });
  return !name.empty() && leading_word(name) == name;
}

std::string_view why_no_key(const std::string& name) {
  if (name.find("\u00a0") != std::string::npos) {
    return "the line holds a no-break space; indent with plain spaces";
  }
  return name == "<<" ? "YAML's merge key '<<' is not supported; write the keys out"
                      : "a key is letters, digits, '.', '_' and '-', then a colon and a space";
}

}  // namespace

std::string single_value(const YAML::Node& value) {
  if (value.IsNull()) {
    Field{}.refuse("has no value; give one, in quotes if it begins with # or &, or remove the key");
  }
  if (!value.IsScalar()) {
    Field{}.refuse(fmt::format("expected one value, not a {}", value.IsMap() ? "map" : "list"));
  }
  return value.Scalar();
}

std::string listed_value(const YAML::Node& value) {
  if (!value.IsSequence()) {
    return single_value(value);
  }
  std::string text;
  for (const auto& item : value) {
    text += single_value(item) + ',';
  }
  return text;
}

void ConfigWalk::note(int line, std::string_view key, std::string_view cause) {
  const std::string path = root_key_ + (root_key_.empty() || key.empty() ? "" : ".") +
                           printable(key, limits::name_bytes);
  faults_.emplace(line,
                  fmt::format("{}: {}{}{}{}", place_in(file_, line), path, path.empty() ? "" : ": ",
                              cause, subject_.empty() ? "" : " (" + subject_ + ")"));
}

std::vector<ConfigEntry> ConfigWalk::entries_of(const ConfigEntry& map, std::string_view also) {
  if (!map.value.IsMap()) {
    if (!map.value.IsNull()) {
      note(map.line, map.key, "expected lines of 'key: value', with a space after the colon");
    }
    return {};
  }
  std::vector<ConfigEntry> entries;
  std::map<std::string, int> seen;
  for (const auto& pair : map.value) {
    const std::string name = pair.first.IsScalar() ? pair.first.Scalar() : "";
    const std::string key = map.key.empty() ? name : map.key + '.' + name;
    const int line = pair.first.Mark().line;
    if (!is_key(name, also)) {
      note(line, map.key, why_no_key(name));
    } else if (map.key == properties_key && pair.second.IsNull()) {
      note(line, map.key, "a key has no value; put one that holds , # or & in quotes");
    } else if (const auto [first, is_new] = seen.emplace(name, line); !is_new) {
      note(line, key, fmt::format("is given twice, first on line {}", first->second + 1));
    } else {
      entries.push_back({name, key, line, pair.second});
    }
  }
  return entries;
}

std::vector<ConfigEntry> ConfigWalk::items_of(const ConfigEntry& list, std::size_t most,
                                              std::string_view form) {
  if (!list.value.IsSequence() && !list.value.IsNull()) {
    note(list.line, list.key, fmt::format("expected a list, in which {}", form));
    return {};
  }
  std::vector<ConfigEntry> items;
  if (attempt(list, [&] { check_entries(list.value.size(), most, {}); })) {
    for (const YAML::Node& value : list.value) {
      items.push_back({.key = fmt::format("{}[{}]", list.key, items.size()),
                       .line = value.Mark().line,
                       .value = value});
    }
  }
  return items;
}

void ConfigWalk::read_keys(const ConfigEntry& map, const std::vector<ConfigKey>& keys) {
  const std::size_t before = faults();
  const std::vector<ConfigEntry> entries = entries_of(map);
  std::vector<std::string_view> names(keys.size());
  std::ranges::transform(keys, names.begin(), &ConfigKey::name);
  for (const ConfigEntry& entry : entries) {
    const auto key = std::ranges::find(keys, entry.name, &ConfigKey::name);
    if (key == keys.end()) {
      note(entry.line, entry.key, "unknown key; " + suggestion(entry.name, names));
    } else {
      attempt(entry, [&] { key->read(entry); });
    }
  }
  // A misspelt key is also a missing one, and one fault says enough.
  const bool sound = faults() == before;
  for (const ConfigKey& key : keys) {
    if (sound && key.required && std::ranges::count(entries, key.name, &ConfigEntry::name) == 0) {
      note(map.line, map.key, fmt::format("needs the key '{}'", key.name));
    }
  }
}

std::map<std::string, std::string> ConfigWalk::names_of(const ConfigEntry& map) {
  std::map<std::string, std::string> names;
  for (const ConfigEntry& entry : entries_of(map, ":/")) {
    attempt(entry, [&] {
      names[required_name(entry.name, {})] = required_name(single_value(entry.value), {});
    });
  }
  return names;
}

void ConfigWalk::finish() const {
  if (faults_.empty()) {
    return;
  }
  std::vector<std::string> lines;
  for (const auto& [line, text] : faults_) {
    if (lines.size() == most_faults_shown) {
      lines.push_back(fmt::format("{}: {} more faults from here on", place_in(file_, line),
                                  faults_.size() - most_faults_shown));
      break;
    }
    lines.push_back(text);
  }
  throw InputError{fmt::to_string(fmt::join(lines, "\n"))};
}

}  // namespace weir
