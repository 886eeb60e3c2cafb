// Judges `kafka.properties` by the librdkafka in use, with no network, and keeps their secrets.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "codec/config.hpp"

namespace weir::kafka {

using Properties = std::map<std::string, std::string>;

/// Throws InputError, a line for each property that librdkafka refuses. No line holds a
/// value. Files that properties name, such as certificates, are not opened.
void check_properties(const KafkaConfig& config);

/// A sentence for each setting that this version of librdkafka cannot honour against Kafka 4.
/// Versions are in librdkafka's form, 0xMMmmrrxx.
std::vector<std::string> library_warnings(const KafkaConfig& config, int library_version);
std::vector<std::string> library_warnings(const KafkaConfig& config);

/// A message of librdkafka's, with the passwords, keys and tokens among the properties blanked.
std::string without_secrets(std::string_view message, const Properties& properties);

}  // namespace weir::kafka
