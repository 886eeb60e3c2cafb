#include "connectors/kafka/properties.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "codec/text.hpp"
#include "connectors/kafka/handles.hpp"
#include "core/model/limits.hpp"

namespace weir::kafka {
namespace {

constexpr std::string_view blank = "[hidden]";

bool is_secret(std::string_view name) {
  constexpr auto marks =
      std::to_array<std::string_view>({"password", "secret", "key.pem", "oauthbearer.config"});
  return std::ranges::any_of(marks,
                             [&](auto mark) { return name.find(mark) != std::string_view::npos; });
}

std::optional<std::string> why_refused(const std::string& name, const std::string& value) {
  const Owned<rd_kafka_conf_t> conf{rd_kafka_conf_new()};
  std::array<char, 512> cause{};
  const auto result =
      rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), cause.data(), cause.size());
  if (result == RD_KAFKA_CONF_OK) {
    return std::nullopt;
  }
  if (result == RD_KAFKA_CONF_UNKNOWN) {
    return fmt::format("librdkafka {} has no such property; check the name, or use a newer library",
                       rd_kafka_version_str());
  }
  // Most of librdkafka's causes quote the value, or a part of it. These never do.
  const std::string_view text = cause.data();
  const std::size_t range = text.find("outside allowed range");
  if (range != std::string_view::npos) {
    return fmt::format("the value is {}", text.substr(range, text.find('\n') - range));
  }
  if (text.starts_with("Java ")) {
    return "this is a property of the Java client; librdkafka takes sasl.username, sasl.password "
           "and ssl.ca.location";
  }
  return fmt::format("librdkafka {} does not accept this value", rd_kafka_version_str());
}

/// In capitals; empty if it is not set under either of its names.
std::string setting(const KafkaConfig& config, const char* name, const char* alias) {
  for (const char* key : {name, alias}) {
    if (const auto found = config.properties.find(key); found != config.properties.end()) {
      return absl::AsciiStrToUpper(found->second);
    }
  }
  return "";
}

}  // namespace

void check_properties(const KafkaConfig& config) {
  std::vector<std::string> faults;
  for (const auto& [name, value] : config.properties) {
    if (const std::optional<std::string> cause = why_refused(name, value)) {
      const auto place = config.property_places.find(name);
      faults.push_back(
          fmt::format("{}kafka.properties.{}: {}",
                      place == config.property_places.end() ? "" : place->second + ": ",
                      printable(name, limits::name_bytes), *cause));
    }
  }
  if (!faults.empty()) {
    throw InputError(fmt::format("{}", fmt::join(faults, "\n")));
  }
}

std::vector<std::string> library_warnings(const KafkaConfig& config, int library_version) {
  std::vector<std::string> warnings;
  const auto needs = [&](std::string_view what, int version, std::string_view against) {
    if (library_version < version) {
      const auto text = [](int number) {
        return fmt::format("{}.{}.{}", number >> 24, (number >> 16) & 0xff, (number >> 8) & 0xff);
      };
      warnings.push_back(fmt::format("{} needs librdkafka {} or later against {}, and this is {}",
                                     what, text(version), against, text(library_version)));
    }
  };
  if (setting(config, "security.protocol", "security.protocol").starts_with("SASL")) {
    const std::string mechanism = setting(config, "sasl.mechanism", "sasl.mechanisms");
    if (mechanism.starts_with("SCRAM")) {
      needs("a SCRAM login", 0x02060100, "Kafka 4");
    } else if (mechanism.empty() || mechanism == "GSSAPI") {
      needs("a Kerberos login (the default sasl.mechanism)", 0x020b0000, "Kafka 4.0.0");
    }
  }
  return warnings;
}

std::vector<std::string> library_warnings(const KafkaConfig& config) {
  return library_warnings(config, rd_kafka_version());
}

std::string without_secrets(std::string_view message, const Properties& properties) {
  // A parser's complaint may quote a secret from the middle on, so its words count too.
  constexpr std::size_t shortest_word = 4;
  std::vector<std::pair<std::string, std::string>> replacements;
  for (const auto& [name, value] : properties) {
    if (!is_secret(name) || value.empty()) {
      continue;
    }
    replacements.emplace_back(value, blank);
    for (const auto word : absl::StrSplit(value, absl::ByAnyChar(" \r\n=,"))) {
      if (word.size() >= shortest_word) {
        replacements.emplace_back(word, blank);
      }
    }
  }
  return absl::StrReplaceAll(std::string{message}, replacements);
}

}  // namespace weir::kafka
