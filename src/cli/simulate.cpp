#include "cli/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cli/figures.hpp"
#include "cli/progress_line.hpp"
#include "cli/simulate_scenario.hpp"
#include "cli/simulate_sharing.hpp"
#include "connectors/file/input_file.hpp"
#include "sim/sharing/instances.hpp"
#include "sim/simulation.hpp"

namespace weir {
namespace {

using Json = SummarySheet::Json;
using Seconds = std::chrono::duration<double>;

constexpr double least_fill = 0.01;
constexpr double most_fill = 10;

Simulation load_simulation(const SimulateOptions& options, const std::string& jobs,
                           std::string_view text) {
  if (options.fill && std::clamp(*options.fill, least_fill, most_fill) != *options.fill) {
    throw InputError(fmt::format("--fill: {} is not from {} to {}; 1.3 is 130% of the GPUs",
                                 *options.fill, least_fill, most_fill));
  }
  const Config config = options.load();
  InputFile nodes(options.nodes);
  Simulation simulation{
      .nodes = read_nodes(nodes.name(), nodes.read_all(max_trace_bytes)),
      .pods = read_pods(jobs, text, options.fill ? PodTimes::ignored : PodTimes::required),
      .policy = config.policy,
      .threads = config.engine.threads};
  if (options.fill) {
    const Milli target{std::llround(gpu_capacity(simulation.nodes).real() * *options.fill)};
    simulation.pods = draw_fill(jobs, simulation.pods, target, options.seed);
  }
  return simulation;
}

void report_pods(SummarySheet& report, std::size_t pods, const PodCounts& counts,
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

void report_fill(SummarySheet& report, const SimulateOptions& options,
                 const Simulation& simulation) {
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
             {{"allocation_percent", SummarySheet::rounded(100 * result.allocation)},
              {"final_allocation_percent", SummarySheet::rounded(100 * result.final_allocation)}});
}

void report_waits(SummarySheet& report, const std::vector<Duration>& waits) {
  if (waits.empty()) {
    report.add("Waits", "no pod was placed", {{"wait_seconds", nullptr}});
    return;
  }
  const auto [mean, median, p99, longest] = summarise_waits(waits);
  report.add(
      "Waits",
      fmt::format("mean {:.1f} s, median {} s, 99th percentile {} s, longest {} s", mean, median,
                  p99, longest),
      {{"wait_seconds",
        {{"mean", SummarySheet::rounded(mean)}, {"p50", median}, {"p99", p99}, {"max", longest}}}});
}

void report_timed(SummarySheet& report, const Simulation& simulation) {
  const TimedResult result = run_timed(simulation);
  const double span = Seconds(result.span).count();
  report.add("Arrivals", fmt::format("at the trace's times, over {:.1f} hours", span / 3600),
             {{"mode", "timed"}, {"span_seconds", span}});
  report_pods(report, simulation.pods.size(), result.pods, "never placed");
  report.add("Allocation",
             fmt::format("{:.2f}% at the peak, {:.2f}% on average", 100 * result.peak_allocation,
                         100 * result.mean_allocation),
             {{"peak_allocation_percent", SummarySheet::rounded(100 * result.peak_allocation)},
              {"mean_allocation_percent", SummarySheet::rounded(100 * result.mean_allocation)}});
  report_waits(report, result.waits);
  Json by_gpus = Json::object();
  std::string means;
  for (const auto& [gpus, waits] : result.waits_by_gpus) {
    const double mean = summarise_waits(waits).mean;
    by_gpus[std::to_string(gpus)] = SummarySheet::rounded(mean);
    means += fmt::format("{}{:.1f} s for {}", means.empty() ? "" : ", ", mean, gpus);
  }
  report.add("By GPUs", means.empty() ? "no pod was placed" : "a mean wait of " + means,
             {{"mean_wait_seconds_by_gpus", by_gpus}});
}

SummarySheet run_simulation(const SimulateOptions& options, Simulation simulation) {
  ProgressLine progress;
  const std::size_t pods = simulation.pods.size();
  simulation.progress = [&](std::size_t arrived) {
    progress.show(fmt::format("{}% of {} pods have arrived", 100 * arrived / pods, pods));
  };

  SummarySheet report;
  report.add_fleet(simulation.nodes);
  report.add_policy(simulation.policy);
  if (options.fill) {
    report_fill(report, options, simulation);
  } else {
    report_timed(report, simulation);
  }
  report.add_cpu_time();
  return report;
}

}  // namespace

int simulate(const SimulateOptions& options) {
  if (options.scenario) {
    return simulate_scenario(options);
  }
  if (options.jobs.empty()) {
    throw InputError(
        "simulate: give --scenario, or both --nodes and --jobs; a 2025 list needs only --jobs");
  }
  InputFile jobs(options.jobs);
  const std::string text = jobs.read_all(max_trace_bytes);
  if (sharing::is_instance_list(text)) {
    return simulate_sharing(options, jobs.name(), text);
  }
  if (options.nodes.empty()) {
    throw InputError(
        fmt::format("simulate: give both --nodes and --jobs; {} lacks the columns of a 2025 list, "
                    "such as cpu_request, and only that needs no nodes",
                    jobs.name()));
  }
  run_simulation(options, load_simulation(options, jobs.name(), text)).print(options.json);
  return 0;
}

}  // namespace weir
