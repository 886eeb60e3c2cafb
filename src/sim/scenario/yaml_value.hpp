// A value in a YAML file that knows its place, so that whatever refuses it can say where it is.
#pragma once

#include <yaml-cpp/yaml.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codec/field.hpp"
#include "core/model/units.hpp"

namespace weir::scenario {

/// Every failure is an InputError that reads "file:line: key: cause".
class YamlValue {
 public:
  /// The whole document. The path must outlive all values that come from it.
  explicit YamlValue(const std::filesystem::path& file);
  YamlValue(const YamlValue&) = default;
  /// Assigning a YAML::Node would change the document.
  YamlValue& operator=(const YamlValue&) = delete;

  [[noreturn]] void refuse(std::string_view cause) const;

  /// Of a map, in the file's order. Refuses a key that is given twice.
  [[nodiscard]] std::vector<std::pair<std::string, YamlValue>> entries() const;
  /// Refuses a map that has any other key.
  void allow(std::initializer_list<std::string_view> keys) const;
  [[nodiscard]] std::optional<YamlValue> find(std::string_view key) const;
  [[nodiscard]] YamlValue get(std::string_view key) const;

  /// Of a list. Any other value counts as a list of one.
  [[nodiscard]] std::vector<YamlValue> items(std::size_t most) const;
  /// Those of the list under `key`; none if the key is absent.
  [[nodiscard]] std::vector<YamlValue> items_of(std::string_view key, std::size_t most) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] Duration duration(Duration least, Duration most) const;

  /// Runs one of the codec's readers, and gives what it refuses this value's place.
  template <typename Read>
  [[nodiscard]] auto checked(Read read) const {
    try {
      return read();
    } catch (const BadField& bad) {
      refuse(bad.what());
    }
  }

  /// With one of the codec's parsers, such as `parse_rate`.
  template <typename Parse>
  [[nodiscard]] auto parsed(Parse parse) const {
    return checked([&] { return parse(text(), Field{}); });
  }

  [[nodiscard]] const YAML::Node& node() const { return node_; }
  [[nodiscard]] const std::filesystem::path& file() const { return *file_; }

 private:
  YamlValue(const YamlValue& parent, const YAML::Node& node, std::string key, int line);
  [[nodiscard]] std::string key_of(std::string_view member) const;

  const std::filesystem::path* file_;
  YAML::Node node_;
  std::string key_;  // "workloads[2].demand.use".
  int line_ = 0;     // From 0.
};

}  // namespace weir::scenario
