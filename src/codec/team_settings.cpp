#include "codec/team_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "codec/kafka_settings.hpp"
#include "codec/pool_checks.hpp"
#include "codec/pool_settings.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

constexpr auto team_keys = std::to_array<std::string_view>({"name", "pool"});
constexpr std::size_t longest_topic = 249;  // Kafka's limit.

/// The longest prefix of a shard whose team topics are read.
std::string longest_input_prefix(const Config& config) {
  const std::string prefix = config.shadow.of.value_or(config.kafka.prefix);
  const std::vector<std::string>& shards = config.kafka.shards;
  return shards.empty() ? prefix : prefix + '.' + std::ranges::max(shards, {}, std::ranges::size);
}

class TeamReader {
 public:
  TeamReader(const Config& config, ConfigWalk& walk)
      : prefix_{longest_input_prefix(config)},
        pools_{pool_paths(config.policy.pools)},
        walk_{&walk} {}

  Team read(const ConfigEntry& item) {
    if (!item.value.IsMap() || !item.value["name"] || !item.value["pool"]) {
      walk_->note(item.line, item.key,
                  "a team needs a 'name' and a 'pool', as in '- {name: ml, pool: /ml}'");
    }
    Team team;
    if (item.value.IsMap()) {
      for (const ConfigEntry& entry : walk_->entries_of(item)) {
        walk_->attempt(entry, [&] { read_key(entry, team); });
      }
    }
    return team;
  }

 private:
  void read_key(const ConfigEntry& entry, Team& team) {
    if (entry.name == "name") {
      team.name = read_name(entry);
    } else if (entry.name == "pool") {
      team.pool = read_pool(entry);
    } else if (entry.name == "topic") {
      Field{}.refuse("unknown key; a team's topic is " + team_topic("PREFIX", "NAME"));
    } else {
      Field{}.refuse("unknown key; " + suggestion(entry.name, team_keys));
    }
  }

  std::string read_name(const ConfigEntry& entry) {
    std::string name = parse_team_name(single_value(entry.value));
    if (const auto [first, is_new] = lines_.emplace(name, entry.line); !is_new) {
      Field{}.refuse(
          fmt::format("{} is named twice, first on line {}", in_quotes(name), first->second + 1));
    }
    if (const std::size_t length = team_topic(prefix_, name).size(); length > longest_topic) {
      Field{}.refuse(fmt::format("makes a topic's name of {} characters; Kafka's limit is {}",
                                 length, longest_topic));
    }
    return name;
  }

  [[nodiscard]] std::string read_pool(const ConfigEntry& entry) const {
    std::string path = parse_pool(single_value(entry.value));
    if (!pools_.contains(path)) {
      Field{}.refuse(
          fmt::format("{} is neither among 'pools' nor a parent of one", in_quotes(path)));
    }
    return path;
  }

  std::string prefix_;
  std::set<std::string_view> pools_;
  std::map<std::string, int> lines_;  // Of the names so far.
  ConfigWalk* walk_;
};

}  // namespace

std::vector<Team> read_teams(const ConfigEntry& list, const Config& config, ConfigWalk& walk) {
  TeamReader reader{config, walk};
  std::vector<Team> teams;
  for (const ConfigEntry& item :
       walk.items_of(list, most_teams, "each team begins with '- name:'")) {
    teams.push_back(reader.read(item));
  }
  if (!teams.empty() && config.standalone.directory) {
    walk.note(list.line, list.key,
              "a team's topic needs Kafka, which standalone.directory goes without");
  }
  return teams;
}

}  // namespace weir
