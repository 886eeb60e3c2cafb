#include "sim/scenario/comparison.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <utility>

#include "sim/scenario/world.hpp"

namespace weir::scenario {
namespace {

constexpr std::size_t most_sweep_seeds = 3;
constexpr std::array coarse_limits{40, 60, 80, 100, 120, 160, 240};
/// Each round tries the limits this far either side of the best so far.
constexpr std::array refinements{10, 5, 2};

struct Run {
  Scheduler scheduler;
  std::uint64_t seed = 0;
  RunResult* result = nullptr;
};

void run_all(const Scenario& scenario, const Plan& plan, std::string_view stage,
             const std::vector<Run>& runs) {
  std::mutex mutex;
  double done = 0;
  const auto progress = [&](double part) {
    const std::lock_guard lock(mutex);
    done += part;
    if (plan.progress) {
      plan.progress(stage, done / static_cast<double>(runs.size()));
    }
  };
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < runs.size(); index = next++) {
      *runs[index].result = run_world(scenario, runs[index].scheduler, runs[index].seed, progress);
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min<std::size_t>(std::max(plan.threads, 1U), runs.size())) {
    workers.push_back(std::async(std::launch::async, work));
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
}

Scheduler static_scheduler(Policy policy, const SweepPoint& point) {
  policy.placement.policy = point.policy;
  policy.channel.prediction = false;
  policy.migration.enabled = false;
  return {std::move(policy), point.limit_percent / 100.0};
}

/// The most useful bandwidth and, among equals, the limit nearest to 100%.
std::size_t best_of(const std::vector<SweepPoint>& sweep) {
  const auto merit = [](const SweepPoint& point) {
    double useful = 0;
    for (const RunResult& run : point.runs) {
      useful += run.totals.useful;
    }
    return std::pair{useful, -std::abs(point.limit_percent - 100)};
  };
  return static_cast<std::size_t>(std::ranges::max_element(sweep, {}, merit) - sweep.begin());
}

/// Runs the points that have not been run.
void try_points(const Scenario& scenario, const Plan& plan, std::string_view stage,
                std::vector<SweepPoint>& sweep) {
  std::vector<Run> runs;
  for (SweepPoint& point : sweep) {
    if (point.runs.empty()) {
      point.runs.resize(std::min(plan.seeds, most_sweep_seeds));
      for (std::size_t index = 0; index < point.runs.size(); ++index) {
        runs.push_back({static_scheduler(scenario.policy, point), plan.first_seed + index,
                        &point.runs[index]});
      }
    }
  }
  run_all(scenario, plan, stage, runs);
}

std::vector<SweepPoint> sweep_static(const Scenario& scenario, const Plan& plan) {
  std::vector<SweepPoint> sweep;
  for (const std::string_view policy : placement_policies) {
    for (const int limit : coarse_limits) {
      sweep.push_back({std::string(policy), limit});
    }
  }
  try_points(scenario, plan, "sweeping static placement", sweep);
  for (const int distance : refinements) {
    const SweepPoint& best = sweep[best_of(sweep)];
    const SweepPoint lower{best.policy, best.limit_percent - distance};
    const SweepPoint higher{best.policy, best.limit_percent + distance};
    sweep.insert(sweep.end(), {lower, higher});
    try_points(scenario, plan, "refining the booking limit", sweep);
  }
  std::ranges::sort(sweep, {}, [](const SweepPoint& point) {
    return std::pair{std::ranges::find(placement_policies, point.policy), point.limit_percent};
  });
  return sweep;
}

}  // namespace

Comparison compare(const Scenario& scenario, const Plan& plan) {
  Comparison comparison{.first_seed = plan.first_seed, .seeds = plan.seeds};
  comparison.variants.reserve(plan.variants.size());
  std::vector<Run> runs;
  for (const Variant variant : plan.variants) {
    std::vector<RunResult>& results = comparison.variants.emplace_back(VariantRuns{variant}).runs;
    Scheduler scheduler{scenario.policy};
    if (variant == Variant::no_prediction) {
      scheduler.policy.channel.prediction = false;
    } else if (variant == Variant::static_placement) {
      comparison.sweep = sweep_static(scenario, plan);
      comparison.best = best_of(comparison.sweep);
      scheduler = static_scheduler(scenario.policy, comparison.sweep[comparison.best]);
      results = comparison.sweep[comparison.best].runs;
    }
    const std::size_t known = results.size();
    results.resize(plan.seeds);
    for (std::size_t index = known; index < plan.seeds; ++index) {
      runs.push_back({scheduler, plan.first_seed + index, &results[index]});
    }
  }
  run_all(scenario, plan, "running the variants", runs);
  return comparison;
}

}  // namespace weir::scenario
