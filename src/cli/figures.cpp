#include "cli/figures.hpp"

#include <fmt/core.h>

#include <cmath>
#include <ctime>

#include "connectors/file/output.hpp"

namespace weir {

double SummarySheet::rounded(double value) {
  return std::round(value * 1000) / 1000;
}

void SummarySheet::add(std::string_view label, std::string_view text, const Json& fields) {
  lines.push_back(fmt::format("{:<12}{}", label, text));
  json.update(fields);
}

void SummarySheet::add_fleet(const TraceNodes& nodes, std::string_view remark) {
  const std::int64_t gpus = gpu_capacity(nodes).count / whole_card.count;
  add("Fleet", fmt::format("{} nodes, {} GPUs{}", nodes.size(), gpus, remark),
      {{"nodes", nodes.size()}, {"gpus", gpus}});
}

void SummarySheet::add_policy(const Policy& policy) {
  add("Policy", policy.placement.policy, {{"policy", policy.placement.policy}});
}

void SummarySheet::add_cpu_time() {
  const double cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  add("CPU time", fmt::format("{:.2f} s", cpu_seconds), {{"cpu_seconds", rounded(cpu_seconds)}});
}

void SummarySheet::print(bool as_json) const {
  for (const std::string& line : as_json ? std::vector{json.dump()} : lines) {
    write_line(line);
  }
  flush_output();
}

WaitSummary summarise_waits(const std::vector<Duration>& waits) {
  using Seconds = std::chrono::duration<double>;
  // By nearest rank: the least wait that this many percent do not exceed.
  const auto percentile = [&](std::size_t percent) {
    return Seconds(waits[(waits.size() * percent + 99) / 100 - 1]).count();
  };
  Seconds total{};
  for (const Duration wait : waits) {
    total += wait;
  }
  return {total.count() / static_cast<double>(waits.size()), percentile(50), percentile(99),
          percentile(100)};
}

}  // namespace weir
