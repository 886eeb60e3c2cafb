#include "cli/simulate_sharing.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "cli/figures.hpp"
#include "cli/progress_line.hpp"
#include "codec/text.hpp"
#include "connectors/file/input_file.hpp"
#include "sim/sharing/fleet.hpp"
#include "sim/sharing/quotas.hpp"
#include "sim/sharing/trial.hpp"

namespace weir {
namespace {

/// One way of sharing the fleet, as a column of the table and as a JSON object.
struct Arm {
  std::vector<std::pair<std::string, std::string>> cells;  // Each with its row's label.
  SummarySheet::Json json;

  void add(std::string label, std::string text, const std::string& pointer,
           const SummarySheet::Json& value) {
    cells.emplace_back(std::move(label), std::move(text));
    json[SummarySheet::Json::json_pointer(pointer)] = value;
  }
  void percent(std::string label, const std::string& pointer, double fraction) {
    add(std::move(label), fmt::format("{:.2f}%", 100 * fraction), pointer,
        SummarySheet::rounded(100 * fraction));
  }
  void seconds(std::string label, const std::string& pointer, double value) {
    add(std::move(label), fmt::format("{:.0f} s", value), pointer, SummarySheet::rounded(value));
  }
  void count(std::string label, const std::string& pointer, std::size_t value) {
    add(std::move(label), std::to_string(value), pointer, value);
  }
};

Arm arm_of(const sharing::TrialResult& result) {
  Arm arm;
  for (const char* resource : {"gpu", "cpu", "memory", "bandwidth", "disk"}) {
    if (const auto used = result.utilisation.find(resource); used != result.utilisation.end()) {
      arm.percent(fmt::format("Utilisation, {}", resource),
                  fmt::format("/utilisation_percent/{}", resource), used->second);
    }
  }
  arm.percent("Instance time served", "/served_percent", result.served);
  const auto first_wait = std::ranges::upper_bound(result.waits, Duration::zero());
  arm.count("Instances that waited", "/waited",
            static_cast<std::size_t>(result.waits.end() - first_wait));
  arm.count("Instances never placed", "/never_placed", result.never_placed);
  const WaitSummary waits = summarise_waits(result.waits);
  arm.seconds("Wait, mean", "/wait_seconds/mean", waits.mean);
  arm.seconds("Wait, median", "/wait_seconds/p50", waits.median);
  arm.seconds("Wait, 99th percentile", "/wait_seconds/p99", waits.p99);
  arm.seconds("Wait, longest", "/wait_seconds/max", waits.longest);
  arm.count("Evictions", "/evictions", result.evictions);
  arm.count("Instances evicted", "/evicted", result.evicted);
  arm.count("Places over a limit per node", "/over_node_limit", result.over_node_limit);
  return arm;
}

TraceNodes given_fleet(const std::string& path, sharing::InstanceList& list) {
  InputFile file(path);
  TraceNodes nodes = sharing::read_fleet(file.name(), file.read_all(max_trace_bytes));
  if (!sharing::capacity_of(nodes).contains(sharing::disk_resource)) {
    sharing::leave_out_disk(list);
  }
  return nodes;
}

void report_arms(SummarySheet& report, const Arm& fixed, const Arm& elastic) {
  Rows rows{{"SIMULATED", "FIXED QUOTAS", "ELASTIC POOLS"}};
  for (std::size_t row = 0; row < fixed.cells.size(); ++row) {
    rows.push_back({fixed.cells[row].first, fixed.cells[row].second, elastic.cells[row].second});
  }
  report.lines.emplace_back();
  std::ranges::move(aligned(rows, "<>>"), std::back_inserter(report.lines));
  report.lines.emplace_back();
  report.json["fixed"] = fixed.json;
  report.json["elastic"] = elastic.json;
}

}  // namespace

int simulate_sharing(const SimulateOptions& options, const std::string& file,
                     std::string_view text) {
  if (options.fill) {
    throw InputError(fmt::format("--fill: {} is a 2025 list, which runs by its own times", file));
  }
  const Config config = options.load();
  if (!config.policy.pools.empty()) {
    throw InputError(
        fmt::format("{}: pools: leave them out; a 2025 list gets one for each "
                    "application",
                    options.engine.config.value_or("")));
  }
  sharing::InstanceList list = sharing::read_instances(file, text);
  const bool derived = options.nodes.empty();
  const TraceNodes nodes =
      derived ? sharing::derive_fleet(file, list) : given_fleet(options.nodes, list);
  const std::vector<PoolSpec> pools = sharing::reserve(list, sharing::capacity_of(nodes));

  ProgressLine progress;
  const auto run = [&](std::string_view name, std::vector<PoolSpec> its_pools) {
    sharing::Trial trial{config.policy, config.engine.threads, [&](Duration now) {
                           progress.show(fmt::format("{}: {}%", name, 100 * now / list.span));
                         }};
    trial.policy.pools = std::move(its_pools);
    return arm_of(run_trial(list, nodes, trial));
  };
  const Arm fixed = run("fixed quotas", sharing::as_fixed_quotas(pools));
  const Arm elastic = run("elastic pools", pools);
  progress.show({});

  SummarySheet report;
  report.add_fleet(nodes, derived ? ", derived from the peak demand" : "");
  report.add_policy(config.policy);
  const double span = std::chrono::duration<double>(list.span).count();
  report.add("Instances",
             fmt::format("{} in {} pools, over {:.1f} hours", list.instances.size(), pools.size(),
                         span / 3600),
             {{"mode", "pools"},
              {"fleet", derived ? "derived" : "given"},
              {"instances", list.instances.size()},
              {"pools", pools.size()},
              {"span_seconds", span}});
  report_arms(report, fixed, elastic);
  report.add_cpu_time();
  report.print(options.json);
  return 0;
}

}  // namespace weir
