#include "codec/config.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <set>
#include <vector>

#include "codec/field.hpp"
#include "codec/kafka_settings.hpp"
#include "codec/settings.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

constexpr std::string_view properties_key = "kafka.properties";
constexpr std::string_view classes_key = "service_classes";
constexpr auto process_sections =
    std::to_array<std::string_view>({"kafka", "journal", "shadow", "standalone", "engine"});
constexpr std::size_t most_faults_shown = 100;

/// One `name: value` of a map.
struct Entry {
  std::string name;
  std::string key;  // With its section: "channel.window".
  int line = 0;
  YAML::Node value;
};

std::string_view section_of(std::string_view key) {
  return key.substr(0, key.find('.'));
}

std::string_view name_of(std::string_view key) {
  return key.substr(key.find('.') + 1);
}

std::vector<std::string_view> section_names() {
  std::vector<std::string_view> names;
  for (const Setting& setting : settings()) {
    if (names.empty() || names.back() != section_of(setting.key)) {
      names.push_back(section_of(setting.key));
    }
  }
  names.push_back(classes_key);
  return names;
}

std::vector<std::string_view> policy_section_names() {
  std::vector<std::string_view> names = section_names();
  std::erase_if(
      names, [](std::string_view name) { return std::ranges::count(process_sections, name) > 0; });
  return names;
}

/// A key at the wrong depth is a slip as common as a misspelt one.
std::string unknown_key(const std::string& name, std::string_view section,
                        const std::vector<std::string_view>& sections) {
  std::vector<std::string_view> keys{properties_key};
  for (const Setting& setting : settings()) {
    keys.push_back(setting.key);
  }
  std::erase_if(keys, [&](std::string_view key) {
    return std::ranges::find(sections, section_of(key)) == sections.end();
  });
  auto known = section.empty() ? sections : std::vector<std::string_view>{};
  for (const std::string_view key : keys) {
    if (name == key || name == name_of(key)) {
      return fmt::format("unknown key; write '{}' indented under '{}'", name_of(key),
                         section_of(key));
    }
    if (section_of(key) == section) {
      known.push_back(name_of(key));
    }
  }
  if (std::ranges::find(sections, name) != sections.end()) {
    return "unknown key; this section belongs at the top, beside the others";
  }
  if (section == "kafka" && name.find('.') != std::string::npos) {
    return "unknown key; librdkafka's properties are indented under 'properties'";
  }
  return "unknown key; " + suggestion(name, known);
}

std::string single_value(const YAML::Node& value) {
  if (value.IsNull()) {
    Field{}.refuse("has no value; give one, in quotes if it begins with # or &, or remove the key");
  }
  if (!value.IsScalar()) {
    Field{}.refuse(fmt::format("expected one value, not a {}", value.IsMap() ? "map" : "list"));
  }
  return value.Scalar();
}

std::string value_text(const Entry& entry) {
  if ((entry.key != "kafka.brokers" && entry.key != "kafka.shards") || !entry.value.IsSequence()) {
    return single_value(entry.value);
  }
  std::string text;
  for (const auto& item : entry.value) {
    text += single_value(item) + ',';
  }
  return text;
}

/// Walks the document, and gathers every fault instead of stopping at the first.
class ConfigReader {
 public:
  /// `root_key` is what the sections stand under, where that is not the file itself.
  ConfigReader(std::filesystem::path file, std::vector<std::string_view> sections,
               std::string root_key = "")
      : file_{std::move(file)}, sections_{std::move(sections)}, root_key_{std::move(root_key)} {}

  Config read(const YAML::Node& root) {
    for (const Entry& section : entries_of({.line = root.Mark().line, .value = root})) {
      if (std::ranges::find(sections_, section.name) == sections_.end()) {
        note(section.line, section.key, unknown_key(section.name, "", sections_));
      } else if (section.name == classes_key) {
        read_classes(section);
      } else {
        for (const Entry& entry : entries_of(section)) {
          read_setting(entry, section.name);
        }
      }
    }
    check_backoff();
    check_silence();
    check_mode();
    if (!faults_.empty()) {
      throw InputError{report()};
    }
    return config_;
  }

 private:
  void note(int line, std::string_view key, std::string_view cause) {
    const std::string path = root_key_ + (root_key_.empty() || key.empty() ? "" : ".") +
                             printable(key, limits::name_bytes);
    faults_.emplace(line, fmt::format("{}: {}{}{}", place_in(file_, line), path,
                                      path.empty() ? "" : ": ", cause));
  }

  /// A mistyped line can turn a secret, or a piece of one, into a key. Such a key is never shown.
  std::vector<Entry> entries_of(const Entry& map) {
    if (!map.value.IsMap()) {
      if (!map.value.IsNull()) {
        note(map.line, map.key, "expected lines of 'key: value', with a space after the colon");
      }
      return {};
    }
    std::vector<Entry> entries;
    std::map<std::string, int> seen;
    for (const auto& pair : map.value) {
      const std::string name = pair.first.IsScalar() ? pair.first.Scalar() : "";
      const std::string key = map.key.empty() ? name : map.key + '.' + name;
      const int line = pair.first.Mark().line;
      if (name.empty() || leading_word(name) != name) {
        note(line, map.key, "a key is letters, digits, '.', '_' and '-', then a colon and a space");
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

  void read_setting(const Entry& entry, std::string_view section) {
    if (entry.key == properties_key) {
      for (const Entry& property : entries_of(entry)) {
        read_property(property);
      }
      return;
    }
    const auto setting = std::ranges::find(settings(), entry.key, &Setting::key);
    if (setting == settings().end()) {
      note(entry.line, entry.key, unknown_key(entry.name, section, sections_));
      return;
    }
    try {
      setting->set(config_, value_text(entry));
      lines_.emplace(setting->key, entry.line);
    } catch (const BadField& bad) {
      note(entry.line, entry.key, bad.what());
      refused_.insert(setting->key);
    }
  }

  void read_property(const Entry& entry) {
    try {
      check_property_is_free(entry.name);
      config_.kafka.properties.emplace(entry.name, single_value(entry.value));
      config_.kafka.property_places.emplace(entry.name, place_in(file_, entry.line));
    } catch (const BadField& bad) {
      note(entry.line, entry.key, bad.what());
    }
  }

  void read_classes(const Entry& list) {
    if (!list.value.IsSequence() && !list.value.IsNull()) {
      note(list.line, list.key, "expected a list, in which each class begins with '- name:'");
      return;
    }
    if (list.value.size() > limits::service_classes) {
      note(list.line, list.key,
           fmt::format("has {} entries; the limit is {}", list.value.size(),
                       limits::service_classes));
      return;
    }
    std::vector<ServiceClass>& classes = config_.policy.service_classes;
    std::map<std::string, int> seen;
    for (const YAML::Node& value : list.value) {
      const Entry item{.key = fmt::format("{}[{}]", list.key, classes.size()),
                       .line = value.Mark().line,
                       .value = value};
      const std::string& name = classes.emplace_back(read_class(item)).name;
      if (const auto [first, is_new] = seen.emplace(name, item.line); !is_new && !name.empty()) {
        note(
            item.line, item.key + ".name",
            fmt::format("{} is named twice, first on line {}", in_quotes(name), first->second + 1));
      }
    }
  }

  ServiceClass read_class(const Entry& item) {
    if (!item.value.IsMap() || !item.value["name"]) {
      note(item.line, item.key, "a class needs a 'name', as in '- {name: gold, max_delay: 5ms}'");
    }
    ServiceClass service;
    if (item.value.IsMap()) {
      for (const Entry& entry : entries_of(item)) {
        read_class_setting(entry, service);
      }
    }
    return service;
  }

  void read_class_setting(const Entry& entry, ServiceClass& service) {
    std::vector<std::string_view> known;
    try {
      for (const SettingOf<ServiceClass>& setting : service_class_settings()) {
        if (setting.key == entry.name) {
          setting.set(service, single_value(entry.value));
          return;
        }
        known.push_back(setting.key);
      }
      note(entry.line, entry.key, "unknown key; " + suggestion(entry.name, known));
    } catch (const BadField& bad) {
      note(entry.line, entry.key, bad.what());
    }
  }

  void check_backoff() {
    const PlacementPolicy& policy = config_.policy.placement;
    if (policy.backoff > policy.max_backoff) {
      note_clash("placement.backoff", "placement.max_backoff",
                 fmt::format("backoff ({}) is longer than max_backoff ({})",
                             duration_text(policy.backoff), duration_text(policy.max_backoff)));
    }
  }

  /// Nodes that fall silent one after another must all be suspect before the first is lost.
  void check_silence() {
    const ReconciliationPolicy& policy = config_.policy.reconciliation;
    if (policy.lost_after < 2 * policy.suspect_after) {
      note_clash(
          "reconciliation.suspect_after", "reconciliation.lost_after",
          fmt::format("lost_after ({}) must be at least twice suspect_after ({})",
                      duration_text(policy.lost_after), duration_text(policy.suspect_after)));
    }
  }

  /// Blames `second` if the file sets it. A refused setting holds its default, so it cannot clash.
  void note_clash(std::string_view first, std::string_view second, std::string_view cause) {
    if (!refused_.contains(first) && !refused_.contains(second)) {
      const std::string_view key = lines_.contains(second) ? second : first;
      note(lines_.at(key), key, cause);
    }
  }

  void check_mode() {
    const auto refuse = [&](std::string_view key, std::string_view cause) {
      note(lines_.at(key), key, cause);
    };
    if (config_.shadow.of == config_.kafka.prefix) {
      refuse("shadow.of", "a shadow needs a kafka.prefix of its own, or agents would obey it");
    }
    std::optional<std::string>& directory = config_.standalone.directory;
    if (directory && (config_.shadow.of || !config_.kafka.shards.empty())) {
      refuse("standalone.directory",
             "runs one shard with no Kafka, so it goes with neither "
             "kafka.shards nor shadow.of");
    } else if (directory) {
      directory = std::filesystem::absolute(file_.parent_path() / *directory).lexically_normal();
    }
  }

  [[nodiscard]] std::string report() const {
    std::vector<std::string> lines;
    for (const auto& [line, text] : faults_) {
      if (lines.size() == most_faults_shown) {
        lines.push_back(fmt::format("{}: {} more faults from here on", place_in(file_, line),
                                    faults_.size() - most_faults_shown));
        break;
      }
      lines.push_back(text);
    }
    return fmt::to_string(fmt::join(lines, "\n"));
  }

  std::filesystem::path file_;
  std::vector<std::string_view> sections_;
  std::string root_key_;
  Config config_;
  std::multimap<int, std::string> faults_;  // By line.
  std::map<std::string_view, int> lines_;   // Of the settings that were taken.
  std::set<std::string_view> refused_;
};

}  // namespace

Config load_config(const std::filesystem::path& file) {
  return ConfigReader{file, section_names()}.read(load_yaml(file));
}

std::vector<Config> shard_configs(const Config& config) {
  std::vector<Config> shards;
  for (const std::string& name : config.kafka.shards) {
    Config& shard = shards.emplace_back(config);
    shard.kafka.shards.clear();
    shard.kafka.prefix += '.' + name;
    if (shard.shadow.of) {
      *shard.shadow.of += '.' + name;
    }
  }
  return shards.empty() ? std::vector{config} : shards;
}

Policy read_policy(const YAML::Node& map, const std::filesystem::path& file,
                   const std::string& key) {
  return map ? ConfigReader{file, policy_section_names(), key}.read(map).policy : Policy{};
}

}  // namespace weir
