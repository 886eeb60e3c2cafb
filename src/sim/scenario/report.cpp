#include "sim/scenario/report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include "codec/time.hpp"
#include "sim/scenario/network.hpp"

#include "codec/text.hpp"

namespace weir::scenario {
namespace {

using Json = nlohmann::ordered_json;

struct Measure {
  std::string key;
  std::string label;
  int decimals = 2;
  /// Not a number where the run has nothing to measure it on.
  std::function<double(const RunResult&)> of;
  bool compared = false;  // With the baseline, as a ratio.
};

/// Over the runs that have a value.
struct Spread {
  double mean = NAN;
  double deviation = NAN;  // Of the sample, so that it takes two values.
  std::vector<double> values;
};

Spread spread_of(const Measure& measure, const std::vector<RunResult>& runs) {
  Spread spread;
  std::vector<double> known;
  for (const RunResult& run : runs) {
    spread.values.push_back(measure.of(run));
    if (!std::isnan(spread.values.back())) {
      known.push_back(spread.values.back());
    }
  }
  const auto count = static_cast<double>(known.size());
  spread.mean = std::accumulate(known.begin(), known.end(), 0.0) / count;
  double squares = 0;
  for (const double value : known) {
    squares += (value - spread.mean) * (value - spread.mean);
  }
  spread.deviation = count > 1 ? std::sqrt(squares / (count - 1)) : NAN;
  return spread;
}

std::vector<Measure> measures_of(const Scenario& scenario) {
  const double span = seconds(scenario.duration);
  const double capacity = link_capacity(scenario) * span;
  const auto share = [](double Totals::* part, double Totals::* whole) {
    return [=](const RunResult& run) { return 100 * (run.totals.*part) / (run.totals.*whole); };
  };
  const auto of_capacity = [=](double Totals::* bits) {
    return [=](const RunResult& run) { return 100 * (run.totals.*bits) / capacity; };
  };
  const auto delay = [](double part) {
    return [=](const RunResult& run) {
      return run.totals.carried > 0 ? 1000 * run.delays.quantile(part) : NAN;
    };
  };
  const auto count = [](std::int64_t MigrationCounts::* member) {
    return [=](const RunResult& run) { return static_cast<double>(run.migrations.*member); };
  };
  return {
      {"useful_gbps", "Useful bandwidth, Gbit/s", 1,
       [=](const RunResult& run) { return run.totals.useful / span / 1e9; }, true},
      {"useful_percent", "Useful, % of link capacity", 1, of_capacity(&Totals::useful)},
      {"ceiling_percent", "Ceiling, % of link capacity", 1,
       [=](const RunResult& run) { return 100 * run.ceiling / capacity; }},
      {"offered_percent", "Offered, % of link capacity", 1, of_capacity(&Totals::offered)},
      {"p50_delay_ms", "Median delay, ms", 3, delay(0.5)},
      {"p99_delay_ms", "P99 delay, ms", 3, delay(0.99), true},
      {"violation_percent", "Violations, % of running time", 3,
       share(&Totals::violating, &Totals::running), true},
      {"lost_percent", "Lost on links, % of offered", 3, share(&Totals::lost, &Totals::offered)},
      {"unserved_percent", "Without a place, % of offered", 2,
       share(&Totals::unserved, &Totals::offered)},
      {"mean_wait_seconds", "Mean wait of a task, s", 1,
       [](const RunResult& run) { return run.totals.waiting / static_cast<double>(run.tasks); }},
      {"never_ran_percent", "Tasks that never ran, %", 2,
       [](const RunResult& run) {
         return 100 * static_cast<double>(run.never_ran) / static_cast<double>(run.tasks);
       }},
      {"migrations_per_task_hour", "Migrations a task-hour", 3,
       [](const RunResult& run) {
         return 3600 * static_cast<double>(run.migrations.started) / run.totals.running;
       }},
      {"migrations", "Migrations begun", 1, count(&MigrationCounts::started)},
      {"cutovers", "Migrations cut over", 1, count(&MigrationCounts::cut_over)},
      {"aborts", "Migrations aborted", 1, count(&MigrationCounts::aborted)},
  };
}

Measure measure_named(const Scenario& scenario, std::string_view key) {
  const std::vector<Measure> all = measures_of(scenario);
  return *std::ranges::find(all, key, &Measure::key);
}

/// Of the classes that have a workload, the highest priority first.
std::vector<Measure> class_measures(const Scenario& scenario) {
  const std::vector<ServiceClass>& classes = scenario.policy.service_classes;
  std::vector<std::size_t> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t index) {
    return std::ranges::count(scenario.workloads, index, &Workload::service_class) == 0;
  });
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t index) { return classes[index].priority; });
  std::vector<Measure> result;
  for (const std::size_t index : order) {
    result.push_back({classes[index].name, classes[index].name, 3, [=](const RunResult& run) {
                        const Totals& totals = run.classes[index];
                        return 100 * (totals.running - totals.violating) /
                               (totals.running + totals.overdue);
                      }});
  }
  return result;
}

std::vector<Measure> sweep_measures(const Scenario& scenario) {
  std::vector<Measure> result;
  for (const auto* key :
       {"useful_percent", "p99_delay_ms", "violation_percent", "unserved_percent"}) {
    result.push_back(measure_named(scenario, key));
  }
  return result;
}

/// The ratio of the means. Not finite if there is no baseline, or its mean is 0.
double ratio_to_static(const Measure& measure, const VariantRuns& variant,
                       const Comparison& comparison) {
  const auto baseline =
      std::ranges::find(comparison.variants, Variant::static_placement, &VariantRuns::variant);
  return baseline == comparison.variants.end()
             ? NAN
             : spread_of(measure, variant.runs).mean / spread_of(measure, baseline->runs).mean;
}

/// The ratio of useful bandwidth that no scheduler can pass. It takes the static variant.
double ceiling_ratio(const Scenario& scenario, const Comparison& comparison) {
  const std::vector<RunResult>& runs =
      std::ranges::find(comparison.variants, Variant::static_placement, &VariantRuns::variant)
          ->runs;
  return spread_of(measure_named(scenario, "ceiling_percent"), runs).mean /
         useful_percent(scenario, runs);
}

std::string cell_of(double value, int decimals) {
  return std::isfinite(value) ? fmt::format("{:.{}f}", value, decimals) : "-";
}

template <typename Cell>
Table by_variant(std::string title, const std::vector<Measure>& measures,
                 const std::vector<const VariantRuns*>& variants, Cell cell) {
  Table table{std::move(title), {{""}}};
  for (const VariantRuns* variant : variants) {
    table.rows.front().emplace_back(title_of(variant->variant));
  }
  for (const Measure& measure : measures) {
    std::vector<std::string>& row = table.rows.emplace_back(1, measure.label);
    for (const VariantRuns* variant : variants) {
      row.push_back(cell(measure, *variant));
    }
  }
  return table;
}

Table sweep_table(const Scenario& scenario, const Comparison& comparison) {
  const std::size_t seeds = comparison.sweep.front().runs.size();
  Table table{fmt::format("The sweep of static placement, on the first {}",
                          seeds == 1 ? "seed" : fmt::format("{} seeds", seeds)),
              {{"Policy", "Limit", "Useful, %", "P99, ms", "Violations, %", "No place, %"}}};
  for (const SweepPoint& point : comparison.sweep) {
    const bool best = &point == &comparison.sweep[comparison.best];
    table.rows.push_back(
        {point.policy + (best ? " (best)" : ""), fmt::format("{}%", point.limit_percent)});
    for (const Measure& measure : sweep_measures(scenario)) {
      table.rows.back().push_back(cell_of(spread_of(measure, point.runs).mean, measure.decimals));
    }
  }
  return table;
}

void append_table(const Table& table, std::vector<std::string>& lines) {
  lines.insert(lines.end(), {"", table.title});
  const auto rows = aligned(table.rows, "<" + std::string(table.rows.front().size(), '>'));
  lines.insert(lines.end(), rows.begin(), rows.end());
}

/// JSON has no number that is not finite; the library writes null for it.
Json spreads_json(const std::vector<Measure>& measures, const std::vector<RunResult>& runs) {
  Json json = Json::object();
  for (const Measure& measure : measures) {
    const Spread spread = spread_of(measure, runs);
    json[measure.key] = {
        {"mean", spread.mean}, {"deviation", spread.deviation}, {"by_seed", spread.values}};
  }
  return json;
}

Json baseline_json(const Scenario& scenario, const Comparison& comparison) {
  Json sweep = Json::array();
  for (const SweepPoint& point : comparison.sweep) {
    Json json{{"policy", point.policy}, {"limit_percent", point.limit_percent}};
    for (const Measure& measure : sweep_measures(scenario)) {
      json[measure.key] = spread_of(measure, point.runs).mean;
    }
    sweep.push_back(std::move(json));
  }
  const SweepPoint& best = comparison.sweep[comparison.best];
  return {{"policy", best.policy},
          {"limit_percent", best.limit_percent},
          {"ceiling_ratio", ceiling_ratio(scenario, comparison)},
          {"sweep_seeds", best.runs.size()},
          {"sweep", std::move(sweep)}};
}

std::vector<Measure> compared_measures(const Scenario& scenario) {
  std::vector<Measure> measures = measures_of(scenario);
  std::erase_if(measures, [](const Measure& measure) { return !measure.compared; });
  return measures;
}

}  // namespace

std::string_view title_of(Variant variant) {
  constexpr std::array titles{"Weir", "No prediction", "Static"};
  return titles.at(static_cast<std::size_t>(variant));
}

double useful_percent(const Scenario& scenario, const std::vector<RunResult>& runs) {
  return spread_of(measure_named(scenario, "useful_percent"), runs).mean;
}

std::vector<std::string> report_preamble(const Scenario& scenario, const Comparison& comparison) {
  std::vector<std::string> lines;
  if (!scenario.description.empty()) {
    lines.push_back(scenario.description);
  }
  lines.push_back(fmt::format(
      "All figures are simulated: {} on {} of links, {}.", duration_text(scenario.duration),
      to_text(BitsPerSecond{std::llround(std::min(link_capacity(scenario), 1e18))}),
      comparison.seeds == 1
          ? fmt::format("seed {}", comparison.first_seed)
          : fmt::format("mean ± standard deviation over seeds {} to {}", comparison.first_seed,
                        comparison.first_seed + comparison.seeds - 1)));
  if (!comparison.sweep.empty()) {
    const SweepPoint& best = comparison.sweep[comparison.best];
    lines.push_back(
        fmt::format("Static is {} that books up to {}% of each link: the best of {} settings.",
                    best.policy, best.limit_percent, comparison.sweep.size()));
    if (const double ratio = ceiling_ratio(scenario, comparison); std::isfinite(ratio)) {
      lines.push_back(fmt::format(
          "The ceiling for any scheduler is {:.3f} times its useful bandwidth.", ratio));
    }
  }
  return lines;
}

std::vector<Table> report_tables(const Scenario& scenario, const Comparison& comparison) {
  const auto mean_and_spread = [](const Measure& measure, const VariantRuns& variant) {
    const Spread spread = spread_of(measure, variant.runs);
    return cell_of(spread.mean, measure.decimals) +
           (std::isnan(spread.deviation) ? ""
                                         : " ± " + cell_of(spread.deviation, measure.decimals));
  };
  std::vector<const VariantRuns*> variants;
  for (const VariantRuns& variant : comparison.variants) {
    variants.push_back(&variant);
  }
  std::vector<Table> tables{
      by_variant("Measures", measures_of(scenario), variants, mean_and_spread),
      by_variant("Time within limits, % for each service class", class_measures(scenario), variants,
                 mean_and_spread)};
  if (comparison.sweep.empty()) {
    return tables;
  }
  std::erase_if(variants, [](const VariantRuns* variant) {
    return variant->variant == Variant::static_placement;
  });
  if (!variants.empty()) {
    std::vector<Measure> compared = compared_measures(scenario);
    for (Measure& measure : compared) {
      measure.label.erase(measure.label.find(','));  // A ratio has no unit.
    }
    tables.push_back(by_variant("Ratios to static placement", compared, variants,
                                [&](const Measure& measure, const VariantRuns& variant) {
                                  return cell_of(ratio_to_static(measure, variant, comparison), 3);
                                }));
  }
  tables.push_back(sweep_table(scenario, comparison));
  return tables;
}

std::string text_report(const Scenario& scenario, const Comparison& comparison) {
  std::vector<std::string> lines = report_preamble(scenario, comparison);
  lines.insert(lines.begin(), "Scenario " + scenario.name);
  for (const Table& table : report_tables(scenario, comparison)) {
    append_table(table, lines);
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string json_report(const Scenario& scenario, const Comparison& comparison) {
  Json json{{"scenario", scenario.name},
            {"simulated", true},
            {"duration_seconds", seconds(scenario.duration)},
            {"link_capacity_gbps", link_capacity(scenario) / 1e9},
            {"first_seed", comparison.first_seed},
            {"seeds", comparison.seeds}};
  for (const VariantRuns& variant : comparison.variants) {
    Json entry = spreads_json(measures_of(scenario), variant.runs);
    entry["within_limits_percent"] = spreads_json(class_measures(scenario), variant.runs);
    if (!comparison.sweep.empty() && variant.variant != Variant::static_placement) {
      for (const Measure& measure : compared_measures(scenario)) {
        entry["ratio_to_static"][measure.key] = ratio_to_static(measure, variant, comparison);
      }
    }
    json["variants"][std::string(variant_names.at(static_cast<std::size_t>(variant.variant)))] =
        std::move(entry);
  }
  if (!comparison.sweep.empty()) {
    json["baseline"] = baseline_json(scenario, comparison);
  }
  return json.dump();
}

}  // namespace weir::scenario
