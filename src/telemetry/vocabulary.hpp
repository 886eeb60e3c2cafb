// The names of metrics that Weir knows, and what each says.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "codec/telemetry_settings.hpp"
#include "telemetry/point.hpp"

namespace weir::telemetry {

/// Those of dcgm-exporter, node_exporter, Telegraf, OpenTelemetry's hostmetrics and OpenConfig.
const std::vector<MetricRule>& built_in_rules();

class Vocabulary {
 public:
  explicit Vocabulary(const std::vector<MetricRule>& own);

  [[nodiscard]] bool knows(std::string_view name) const { return rules_.contains(name); }
  /// Null if the point has the labels of no rule of its name.
  [[nodiscard]] const MetricRule* rule_for(const Point& point) const;

 private:
  std::map<std::string, std::vector<MetricRule>, std::less<>> rules_;
};

}  // namespace weir::telemetry
