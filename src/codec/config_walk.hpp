// Walks the maps and lists of a configuration, and gathers every fault instead of stopping at one.
#pragma once

#include <yaml-cpp/yaml.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codec/field.hpp"

namespace weir {

inline constexpr std::string_view properties_key = "kafka.properties";

/// One `name: value` of a map, or one item of a list.
struct ConfigEntry {
  std::string name;
  std::string key;  // With its section: "channel.window".
  int line = 0;
  YAML::Node value;
};

/// One of the keys that a map may have.
struct ConfigKey {
  std::string_view name;
  std::function<void(const ConfigEntry&)> read;  // May throw BadField.
  bool required = false;
};

/// Throws BadField.
std::string single_value(const YAML::Node& value);
/// The same, or the items of a list, each followed by a comma.
std::string listed_value(const YAML::Node& value);

class ConfigWalk {
 public:
  /// `root_key` is what the sections stand under, where that is not the file itself.
  ConfigWalk(std::filesystem::path file, std::string root_key)
      : file_{std::move(file)}, root_key_{std::move(root_key)} {}

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// Absolute, for one that is given from the file's folder.
  [[nodiscard]] std::string path_of(const std::string& path) const {
    return std::filesystem::absolute(file_.parent_path() / path).lexically_normal();
  }

  [[nodiscard]] std::size_t faults() const { return faults_.size(); }
  /// Each fault names this until it is changed: "lease 'prod'". Empty for nothing.
  void set_subject(std::string subject) { subject_ = std::move(subject); }
  void note(int line, std::string_view key, std::string_view cause);

  /// Notes what `read` refuses as a fault of the entry, and returns whether it refused nothing.
  template <typename Read>
  bool attempt(const ConfigEntry& entry, Read read) {
    try {
      read();
      return true;
    } catch (const BadField& bad) {
      note(entry.line, entry.key, bad.what());
      return false;
    }
  }

  /// A mistyped line can turn a secret, or a piece of one, into a key. Such a key is never shown.
  /// `also` is what a key may hold beyond letters, digits, '.', '_' and '-'.
  std::vector<ConfigEntry> entries_of(const ConfigEntry& map, std::string_view also = "");
  /// `form` ends the sentence "expected a list, in which".
  std::vector<ConfigEntry> items_of(const ConfigEntry& list, std::size_t most,
                                    std::string_view form);

  /// Notes the keys that are unknown, missing or refused.
  void read_keys(const ConfigEntry& map, const std::vector<ConfigKey>& keys);
  /// A map from names to names.
  std::map<std::string, std::string> names_of(const ConfigEntry& map);

  /// Throws InputError if there were faults.
  void finish() const;

 private:
  std::filesystem::path file_;
  std::string root_key_;
  std::string subject_;
  std::multimap<int, std::string> faults_;  // By line.
};

}  // namespace weir
