// The configuration file: its settings, and how it is read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "codec/event_codec.hpp"
#include "codec/http_settings.hpp"
#include "codec/kubernetes_settings.hpp"
#include "codec/telemetry_settings.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/policy.hpp"

namespace weir {

/// A topic whose producers may act only on the jobs within one pool.
struct Team {
  std::string name;
  std::string pool;  // A configured one, or a parent that those imply.

  bool operator==(const Team&) const = default;
};

/// "PREFIX.team.NAME".
std::string team_topic(const std::string& prefix, const std::string& name);

struct KafkaConfig {
  std::string brokers = "127.0.0.1:9092";
  std::string prefix = "weir";  // Also the shard's name.
  /// Where there are any, each is a shard of its own, named PREFIX.NAME.
  std::vector<std::string> shards;
  std::vector<Team> teams;  // With distinct names. Each shard has a topic for each.
  Format format = Format::protobuf;
  /// Passed to librdkafka. The values may be secrets: no message or log may hold one.
  std::map<std::string, std::string> properties;
  /// "file:line" of each property, for the error if librdkafka refuses it.
  std::map<std::string, std::string> property_places;
  // For the topics that Weir creates. The journal always has one partition.
  std::int32_t partitions = 1;
  std::int32_t replication = -1;  // -1 takes the broker's default.
  /// Where set, decisions get a Schema Registry header with this id.
  std::optional<std::int32_t> schema_id;
};

struct JournalConfig {
  Duration retention = std::chrono::hours{24};
  Duration snapshot_interval = std::chrono::minutes{5};
};

struct ShadowConfig {
  std::optional<std::string> of;  // The `kafka.prefix` whose input is read.
};

struct StandaloneConfig {
  std::optional<std::string> directory;  // In place of Kafka. Absolute, once the file is loaded.
};

struct EngineConfig {
  unsigned threads = 1;
  std::int64_t events_per_tick = 10'000;
};

struct LogConfig {
  std::string format = "text";  // Or "json".
};

struct Config {
  KafkaConfig kafka;
  JournalConfig journal;
  ShadowConfig shadow;
  StandaloneConfig standalone;
  EngineConfig engine;
  Policy policy;
  HttpConfig http;
  LogConfig log;
  std::vector<TelemetrySource> telemetry;
  std::vector<KubernetesCluster> kubernetes;
};

/// The configuration of each shard on its own: with its full name as `kafka.prefix`, the full name
/// of the shard that it watches as `shadow.of`, no `kafka.shards`, and only its own `telemetry` and
/// `kubernetes`.
std::vector<Config> shard_configs(const Config& config);

/// A file that a user gave cannot be used. The message reads "file:line: key: cause", a line for
/// each fault. Commands print it and exit with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws InputError.
Config load_config(const std::filesystem::path& file);

/// `kafka.properties`, which the agent's file has too.
void read_properties(const ConfigEntry& map, ConfigWalk& walk, KafkaConfig& config);

/// Reads the sections of a policy from `map`, which stands under `key` in another kind of file. An
/// absent or empty map gives the defaults. Throws InputError.
Policy read_policy(const YAML::Node& map, const std::filesystem::path& file,
                   const std::string& key);

}  // namespace weir
