// `weir check-telemetry`: what Weir makes of a topic, an endpoint or a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir {

struct CheckTelemetryOptions {
  std::vector<std::string> sources;  // Files, or addresses to scrape.
  std::optional<std::string> topic;
  std::optional<std::string> brokers;
  std::optional<std::string> format;
  std::optional<std::string> node;
  std::optional<std::string> config;
  std::optional<std::string> shard;
  std::optional<std::string> interval;
  std::string duration = "5s";
  bool fleet = false;
  bool json = false;
};

int check_telemetry(const CheckTelemetryOptions& options);

}  // namespace weir
