// The summary of a simulated trace, in both forms, so that they cannot tell different things.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/model/policy.hpp"
#include "sim/trace.hpp"

namespace weir {

struct SummarySheet {
  using Json = nlohmann::ordered_json;

  /// To three decimals.
  static double rounded(double value);

  void add(std::string_view label, std::string_view text, const Json& fields);
  void add_fleet(const TraceNodes& nodes, std::string_view remark = {});
  void add_policy(const Policy& policy);
  void add_cpu_time();
  void print(bool as_json) const;

  Json json;
  std::vector<std::string> lines;
};

/// In seconds.
struct WaitSummary {
  double mean = 0;
  double median = 0;
  double p99 = 0;
  double longest = 0;
};

/// `waits` is ascending, and not empty.
WaitSummary summarise_waits(const std::vector<Duration>& waits);

}  // namespace weir
