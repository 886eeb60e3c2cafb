#include "codec/config.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "codec/config_walk.hpp"
#include "codec/field.hpp"
#include "codec/kafka_settings.hpp"
#include "codec/lease_settings.hpp"
#include "codec/overflow_settings.hpp"
#include "codec/policy_values.hpp"
#include "codec/pool_settings.hpp"
#include "codec/rule_settings.hpp"
#include "codec/settings.hpp"
#include "codec/team_settings.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir {
namespace {

constexpr std::string_view classes_key = "service_classes";
constexpr std::string_view pools_key = "pools";
constexpr std::string_view leases_key = "leases";
constexpr std::string_view rules_key = "rules";
constexpr std::string_view overflow_key = "overflow";
constexpr std::string_view watts_key = "objectives.model_watts";
constexpr std::string_view telemetry_key = "telemetry";
constexpr std::string_view kubernetes_key = "kubernetes";
constexpr std::string_view teams_key = "kafka.teams";
constexpr std::string_view tokens_key = "http.tokens";
constexpr auto process_sections =
    std::to_array<std::string_view>({"kafka", "journal", "shadow", "standalone", "engine", "http",
                                     "log", telemetry_key, kubernetes_key});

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
  names.insert(names.end(), {classes_key, pools_key, leases_key, rules_key, overflow_key,
                             telemetry_key, kubernetes_key});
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
  std::vector<std::string_view> keys{properties_key, teams_key, tokens_key, watts_key};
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

std::string value_text(const ConfigEntry& entry) {
  const bool may_be_list = entry.key == "kafka.brokers" || entry.key == "kafka.shards";
  return may_be_list ? listed_value(entry.value) : single_value(entry.value);
}

class ConfigReader {
 public:
  ConfigReader(std::filesystem::path file, std::vector<std::string_view> sections,
               std::string root_key = "")
      : walk_{std::move(file), std::move(root_key)}, sections_{std::move(sections)} {}

  Config read(const YAML::Node& root) {
    for (const ConfigEntry& section : walk_.entries_of({.line = root.Mark().line, .value = root})) {
      if (std::ranges::find(sections_, section.name) == sections_.end()) {
        walk_.note(section.line, section.key, unknown_key(section.name, "", sections_));
      } else if (section.name == classes_key) {
        read_classes(section);
      } else if (section.name == pools_key) {
        config_.policy.pools = read_pools(section, walk_);
      } else if (section.name == leases_key) {
        read_leases(section, walk_, config_.policy);
      } else if (section.name == telemetry_key || section.name == rules_key ||
                 section.name == overflow_key || section.name == kubernetes_key) {
        later_.emplace(section.key, section);
      } else {
        for (const ConfigEntry& entry : walk_.entries_of(section)) {
          read_setting(entry, section.name);
        }
      }
    }
    read_later();
    check_backoff();
    check_silence();
    check_mode();
    check_http();
    walk_.finish();
    return config_;
  }

 private:
  void read_later() {
    Policy& policy = config_.policy;
    if (const ConfigEntry* teams = lookup(later_, teams_key)) {
      config_.kafka.teams = read_teams(*teams, config_, walk_);
    }
    if (const ConfigEntry* telemetry = lookup(later_, telemetry_key)) {
      config_.telemetry = read_telemetry(*telemetry, config_, walk_);
    }
    if (const ConfigEntry* kubernetes = lookup(later_, kubernetes_key)) {
      config_.kubernetes = read_kubernetes(*kubernetes, config_, walk_);
    }
    if (const ConfigEntry* rules = lookup(later_, rules_key)) {
      policy.rules = read_rules(*rules, walk_, policy.pools);
    }
    if (const ConfigEntry* overflow = lookup(later_, overflow_key)) {
      policy.overflow = read_overflow(*overflow, walk_, policy);
    }
  }

  void read_watts(const ConfigEntry& map) {
    for (const ConfigEntry& entry : walk_.entries_of(map, " /()+")) {
      walk_.attempt(entry, [&] {
        config_.policy.objectives.model_watts[entry.name] =
            number_up_to(most_watts).parse(single_value(entry.value));
      });
    }
  }

  void read_setting(const ConfigEntry& entry, std::string_view section) {
    if (entry.key == teams_key) {
      later_.emplace(entry.key, entry);
      return;
    }
    if (entry.key == watts_key) {
      read_watts(entry);
      return;
    }
    if (entry.key == tokens_key) {
      config_.http.tokens = read_tokens(entry, walk_);
      return;
    }
    if (entry.key == properties_key) {
      read_properties(entry, walk_, config_.kafka);
      return;
    }
    const auto setting = std::ranges::find(settings(), entry.key, &Setting::key);
    if (setting == settings().end()) {
      walk_.note(entry.line, entry.key, unknown_key(entry.name, section, sections_));
      return;
    }
    try {
      setting->set(config_, value_text(entry));
      lines_.emplace(setting->key, entry.line);
    } catch (const BadField& bad) {
      walk_.note(entry.line, entry.key, bad.what());
      refused_.insert(setting->key);
    }
  }

  void read_classes(const ConfigEntry& list) {
    std::vector<ServiceClass>& classes = config_.policy.service_classes;
    std::map<std::string, int> seen;
    for (const ConfigEntry& item :
         walk_.items_of(list, limits::service_classes, "each class begins with '- name:'")) {
      const std::string& name = classes.emplace_back(read_class(item)).name;
      if (const auto [first, is_new] = seen.emplace(name, item.line); !is_new && !name.empty()) {
        walk_.note(
            item.line, item.key + ".name",
            fmt::format("{} is named twice, first on line {}", in_quotes(name), first->second + 1));
      }
    }
  }

  ServiceClass read_class(const ConfigEntry& item) {
    if (!item.value.IsMap() || !item.value["name"]) {
      walk_.note(item.line, item.key,
                 "a class needs a 'name', as in '- {name: gold, max_delay: 5ms}'");
    }
    ServiceClass service;
    if (item.value.IsMap()) {
      for (const ConfigEntry& entry : walk_.entries_of(item)) {
        read_class_setting(entry, service);
      }
    }
    return service;
  }

  void read_class_setting(const ConfigEntry& entry, ServiceClass& service) {
    std::vector<std::string_view> known;
    try {
      for (const SettingOf<ServiceClass>& setting : service_class_settings()) {
        if (setting.key == entry.name) {
          setting.set(service, single_value(entry.value));
          return;
        }
        known.push_back(setting.key);
      }
      walk_.note(entry.line, entry.key, "unknown key; " + suggestion(entry.name, known));
    } catch (const BadField& bad) {
      walk_.note(entry.line, entry.key, bad.what());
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
      walk_.note(lines_.at(key), key, cause);
    }
  }

  void check_mode() {
    const auto refuse = [&](std::string_view key, std::string_view cause) {
      walk_.note(lines_.at(key), key, cause);
    };
    if (config_.shadow.of == config_.kafka.prefix) {
      refuse("shadow.of", "a shadow needs a kafka.prefix of its own, or agents would obey it");
    }
    std::optional<std::string>& directory = config_.standalone.directory;
    if (directory && (config_.shadow.of || !config_.kafka.shards.empty())) {
      refuse("standalone.directory",
             "runs one shard with no Kafka, so it goes with neither "
             "kafka.shards nor shadow.of");
    } else if (directory && config_.kafka.schema_id) {
      refuse("kafka.schema_id", "is for records on Kafka, which standalone.directory goes without");
    } else if (directory) {
      directory = walk_.path_of(*directory);
    }
  }

  void check_http() {
    const auto refuse = [&](std::string_view key, std::string_view cause) {
      walk_.note(lines_.at(key), key, cause);
    };
    HttpConfig& http = config_.http;
    if (http.listen && !http.off() && http.tokens.empty() &&
        !is_loopback(parse_address(*http.listen).host)) {
      refuse("http.listen", fmt::format("{} is not a loopback address, so it needs http.tokens; "
                                        "without them, anyone who reaches it could run the fleet",
                                        *http.listen));
    }
    if (http.tls_certificate && http.tls_key) {
      http.tls_certificate = walk_.path_of(*http.tls_certificate);
      http.tls_key = walk_.path_of(*http.tls_key);
    } else if (http.tls_certificate || http.tls_key) {
      refuse(http.tls_key ? "http.tls_key" : "http.tls_certificate",
             "TLS needs both http.tls_certificate and http.tls_key");
    }
  }

  ConfigWalk walk_;
  std::vector<std::string_view> sections_;
  Config config_;
  std::map<std::string, ConfigEntry, std::less<>> later_;  // They depend on other settings.
  std::map<std::string_view, int> lines_;                  // Of the settings that were taken.
  std::set<std::string_view> refused_;
};

}  // namespace

void read_properties(const ConfigEntry& map, ConfigWalk& walk, KafkaConfig& config) {
  for (const ConfigEntry& entry : walk.entries_of(map)) {
    walk.attempt(entry, [&] {
      check_property_is_free(entry.name);
      config.properties.emplace(entry.name, single_value(entry.value));
      config.property_places.emplace(entry.name, place_in(walk.file(), entry.line));
    });
  }
}

Config load_config(const std::filesystem::path& file) {
  return ConfigReader{file, section_names()}.read(load_yaml(file));
}

std::string team_topic(const std::string& prefix, const std::string& name) {
  return prefix + ".team." + name;
}

std::vector<Config> shard_configs(const Config& config) {
  std::vector<Config> shards;
  for (const std::string& name : config.kafka.shards) {
    Config& shard = shards.emplace_back(config);
    shard.kafka.shards.clear();
    shard.kafka.prefix += '.' + name;
    std::erase_if(shard.telemetry, [&](const TelemetrySource& source) {
      return !source.shard.empty() && source.shard != name;
    });
    std::erase_if(shard.kubernetes,
                  [&](const KubernetesCluster& cluster) { return cluster.shard != name; });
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
