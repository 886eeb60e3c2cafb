// What `weir check-telemetry` has found in one source, and how it is printed.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "codec/telemetry_settings.hpp"
#include "core/model/event.hpp"
#include "telemetry/tally.hpp"

namespace weir {

struct TelemetryFindings {
  std::string source;
  TelemetryFormat format = TelemetryFormat::prometheus;
  std::size_t messages = 0;
  std::set<std::string> failures;
  telemetry::Tally tally{0};
  std::map<std::string, Event> latest;  // By node: a sample with the last value of each reading.

  void add(const std::vector<Event>& samples);
  /// Whether all could be read, and something was of use.
  [[nodiscard]] bool sound() const;
};

/// `matched` says whether the names were held against the registered fleet.
void print_findings(const TelemetryFindings& findings, bool matched);
/// On one line.
void print_findings_json(const TelemetryFindings& findings);

}  // namespace weir
