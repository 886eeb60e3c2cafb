#include "cli/simulate.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <vector>

#include "cli/progress_line.hpp"
#include "cli/simulate_scenario.hpp"
#include "connectors/file/input_file.hpp"
#include "connectors/file/output.hpp"
#include "sim/simulation.hpp"

namespace weir {
namespace {

using Json = nlohmann::ordered_json;
using Seconds = std::chrono::duration<double>;

constexpr double least_fill = 0.01;
constexpr double most_fill = 10;

/// One summary in both forms, so that they cannot tell different things.
struct Figures {
  Json json;
  std::vector<std::string> lines;

  void add(std::string_view label, std::string_view text, const Json& fields) {
    lines.push_back(fmt::format("{:<12}{}", label, text));
    json.update(fields);
  }
};

double rounded(double value) {
  return std::round(value * 1000) / 1000;
}

Simulation load_simulation(const SimulateOptions& options) {
  if (options.fill && std::clamp(*options.fill, least_fill, most_fill) != *options.fill) {
    throw InputError(fmt::format("--fill: {} is not from {} to {}; 1.3 is 130% of the GPUs",
                                 *options.fill, least_fill, most_fill));
  }
  const Config config = options.engine.load();
  InputFile nodes(options.nodes);
  InputFile jobs(options.jobs);
  Simulation simulation{.nodes = read_nodes(nodes.name(), nodes.read_all(max_trace_bytes)),
                        .pods = read_pods(jobs.name(), jobs.read_all(max_trace_bytes),
                                          options.fill ? PodTimes::ignored : PodTimes::required),
                        .policy = config.policy,
                        .threads = config.engine.threads};
  if (options.policy) {
    simulation.policy.placement.policy = *options.policy;
  }
  if (options.fill) {
    const Milli target{std::llround(gpu_capacity(simulation.nodes).real() * *options.fill)};
    simulation.pods = draw_fill(jobs.name(), simulation.pods, target, options.seed);
  }
  return simulation;
}

void report_pods(Figures& report, std::size_t pods, const PodCounts& counts,
                 std::string_view unplaced) {
  Json reasons = Json::object();
  std::string causes;
  for (const auto& [reason, count] : counts.dropped) {
    reasons[std::string(to_text(reason))] = count;
    causes += fmt::format("{}{} {}", causes.empty() ? ": " : ", ", count, to_text(reason));
  }
  const std::size_t dropped = pods - counts.placed;
  report.add(
      "Pods",
      fmt::format("{} arrived, {} placed, {} {}{}", pods, counts.placed, dropped, unplaced, causes),
      {{"pods", pods},
       {"placed", counts.placed},
       {"dropped", dropped},
       {"dropped_by_reason", reasons}});
}

void report_fill(Figures& report, const SimulateOptions& options, const Simulation& simulation) {
  const FillResult result = run_fill(simulation);
  report.add("Arrivals",
             fmt::format("shuffled with seed {}, up to {} times the GPU capacity", options.seed,
                         *options.fill),
             {{"mode", "fill"}, {"fill", *options.fill}, {"seed", options.seed}});
  report_pods(report, simulation.pods.size(), result.pods, "dropped");
  const std::string at_capacity =
      fmt::format("{:.2f}% when demand reached capacity, ", 100 * result.allocation);
  report.add("Allocation",
             fmt::format("{}{:.2f}% at the end", *options.fill > 1 ? at_capacity : "",
                         100 * result.final_allocation),
             {{"allocation_percent", rounded(100 * result.allocation)},
              {"final_allocation_percent", rounded(100 * result.final_allocation)}});
}

void report_waits(Figures& report, const std::vector<Duration>& waits) {
  if (waits.empty()) {
    report.add("Waits", "no pod was placed", {{"wait_seconds", nullptr}});
    return;
  }
  // By nearest rank: the least wait that this many percent of the pods do not exceed.
  const auto percentile = [&](std::size_t percent) {
    return Seconds(waits[(waits.size() * percent + 99) / 100 - 1]).count();
  };
  Seconds total{};
  for (const Duration wait : waits) {
    total += wait;
  }
  const double mean = total.count() / static_cast<double>(waits.size());
  report.add("Waits",
             fmt::format("mean {:.1f} s, median {} s, 99th percentile {} s, longest {} s", mean,
                         percentile(50), percentile(99), percentile(100)),
             {{"wait_seconds",
               {{"mean", rounded(mean)},
                {"p50", percentile(50)},
                {"p99", percentile(99)},
                {"max", percentile(100)}}}});
}

void report_timed(Figures& report, const Simulation& simulation) {
  const TimedResult result = run_timed(simulation);
  const double span = Seconds(result.span).count();
  report.add("Arrivals", fmt::format("at the trace's times, over {:.1f} hours", span / 3600),
             {{"mode", "timed"}, {"span_seconds", span}});
  report_pods(report, simulation.pods.size(), result.pods, "never placed");
  report.add("Allocation",
             fmt::format("{:.2f}% at the peak, {:.2f}% on average", 100 * result.peak_allocation,
                         100 * result.mean_allocation),
             {{"peak_allocation_percent", rounded(100 * result.peak_allocation)},
              {"mean_allocation_percent", rounded(100 * result.mean_allocation)}});
  report_waits(report, result.waits);
}

Figures run_simulation(const SimulateOptions& options) {
  Simulation simulation = load_simulation(options);
  ProgressLine progress;
  const std::size_t pods = simulation.pods.size();
  simulation.progress = [&](std::size_t arrived) {
    progress.show(fmt::format("{}% of {} pods have arrived", 100 * arrived / pods, pods));
  };

  Figures report;
  const std::int64_t gpus = gpu_capacity(simulation.nodes).count / whole_card.count;
  const std::string& policy = simulation.policy.placement.policy;
  report.add("Fleet", fmt::format("{} nodes, {} GPUs", simulation.nodes.size(), gpus),
             {{"nodes", simulation.nodes.size()}, {"gpus", gpus}});
  report.add("Policy", policy, {{"policy", policy}});
  if (options.fill) {
    report_fill(report, options, simulation);
  } else {
    report_timed(report, simulation);
  }
  const double cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  report.add("CPU time", fmt::format("{:.2f} s", cpu_seconds),
             {{"cpu_seconds", rounded(cpu_seconds)}});
  return report;
}

}  // namespace

int simulate(const SimulateOptions& options) {
  if (options.scenario) {
    return simulate_scenario(options);
  }
  if (options.nodes.empty() || options.jobs.empty()) {
    throw InputError("simulate: give --scenario, or both --nodes and --jobs");
  }
  const Figures report = run_simulation(options);
  for (const std::string& line : options.json ? std::vector{report.json.dump()} : report.lines) {
    write_line(line);
  }
  flush_output();
  return 0;
}

}  // namespace weir
