// The configuration file: its settings, and how it is read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

#include "codec/event_codec.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/policy.hpp"

namespace weir {

struct KafkaConfig {
  std::string brokers = "127.0.0.1:9092";
  std::string prefix = "weir";  // Also the shard's name.
  Format format = Format::protobuf;
  /// Passed to librdkafka. The values may be secrets: no message or log may hold one.
  std::map<std::string, std::string> properties;
  /// "file:line" of each property, for the error if librdkafka refuses it.
  std::map<std::string, std::string> property_places;
  // For the topics that Weir creates. The journal always has one partition.
  std::int32_t partitions = 1;
  std::int32_t replication = -1;  // -1 takes the broker's default.
};

struct EngineConfig {
  unsigned threads = 1;
  std::int64_t events_per_tick = 10'000;
};

struct Config {
  KafkaConfig kafka;
  EngineConfig engine;
  Policy policy;
};

/// A file that a user gave cannot be used. The message reads "file:line: key: cause", a line for
/// each fault. Commands print it and exit with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws InputError.
Config load_config(const std::filesystem::path& file);

/// Reads the sections of a policy from `map`, which stands under `key` in another kind of file. An
/// absent or empty map gives the defaults. Throws InputError.
Policy read_policy(const YAML::Node& map, const std::filesystem::path& file,
                   const std::string& key);

}  // namespace weir
