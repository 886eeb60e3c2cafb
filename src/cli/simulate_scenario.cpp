#include "cli/simulate_scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <thread>

#include "cli/progress_line.hpp"
#include "cli/simulate_lending.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "connectors/file/output.hpp"
#include "core/model/limits.hpp"
#include "sim/lending/study.hpp"
#include "sim/scenario/report.hpp"
#include "sim/scenario/scenario_file.hpp"

namespace weir {
namespace {

template <typename Read>
auto read_flag(std::string_view flag, Read read) {
  try {
    return read();
  } catch (const BadField& bad) {
    throw InputError(fmt::format("{}: {}", flag, bad.what()));
  }
}

scenario::Plan plan_of(const SimulateOptions& options) {
  scenario::Plan plan{
      .first_seed = options.seed,
      .seeds = options.seeds,
      .threads = options.engine.threads.value_or(std::thread::hardware_concurrency())};
  std::vector<scenario::Variant> wanted;
  for (const std::string& name : options.variants) {
    wanted.push_back(static_cast<scenario::Variant>(
        read_flag("--variants", [&] { return chosen(name, scenario::variant_names, {}); })));
  }
  std::erase_if(plan.variants, [&](scenario::Variant variant) {
    return !wanted.empty() && std::ranges::count(wanted, variant) == 0;
  });
  return plan;
}

std::string cannot_write(const std::string& file) {
  return fmt::format("--html: cannot write {}: {}", printable(file, limits::text_bytes),
                     std::generic_category().message(errno));
}

/// Before a long run, and without harm to an earlier report.
void check_report_file(const std::string& file, const std::string& scenario_file) {
  if (std::error_code absent; std::filesystem::equivalent(file, scenario_file, absent)) {
    throw InputError("--html: this is the scenario's own file");
  }
  if (!std::ofstream(file, std::ios::app)) {
    throw InputError(cannot_write(file));
  }
}

scenario::Comparison compare_with_progress(const scenario::Scenario& world, scenario::Plan plan) {
  ProgressLine line;
  plan.progress = [&](std::string_view stage, double part) {
    line.show(fmt::format("{}: {:.0f}%", stage, 100 * part));
  };
  return scenario::compare(world, plan);
}

}  // namespace

int simulate_scenario(const SimulateOptions& options) {
  std::optional<Duration> duration;
  if (options.duration) {
    duration = read_flag("--duration", [&] { return parse_duration(*options.duration, {}); });
  }
  if (lending::is_study(options.scenario.value())) {
    return simulate_lending(options, duration);
  }
  if (options.series) {
    throw InputError(
        "--series: only a scenario with 'clusters' takes it; this one names its own files");
  }
  const scenario::Plan plan = plan_of(options);
  const scenario::Scenario world = scenario::load_scenario(*options.scenario, duration);
  if (options.html) {
    check_report_file(*options.html, *options.scenario);
  }
  const scenario::Comparison comparison = compare_with_progress(world, plan);
  // The page goes first, since a reader such as `head` may close standard output. If it fails, the
  // figures of a long run are still printed.
  std::string failure;
  if (options.html && !(std::ofstream(*options.html) << html_report(world, comparison) << '\n'
                                                     << std::flush)) {
    failure = cannot_write(*options.html);
  }
  write_line(options.json ? json_report(world, comparison) : text_report(world, comparison));
  flush_output();
  if (!failure.empty()) {
    throw std::runtime_error(failure);
  }
  return 0;
}

}  // namespace weir
