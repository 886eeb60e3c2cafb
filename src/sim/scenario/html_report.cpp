#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/scenario/network.hpp"
#include "sim/scenario/report.hpp"
#include "sim/scenario/svg_plot.hpp"

namespace weir::scenario {
namespace {

constexpr std::size_t grey = 3;
constexpr std::size_t colours = 8;

// The colours are Okabe and Ito's, which readers with a colour deficiency can tell apart.
constexpr std::string_view page_style = R"(
:root{color-scheme:light dark}
body{font:15px/1.45 system-ui,sans-serif;max-width:1120px;margin:2em auto;padding:0 1em}
h1{margin-bottom:.2em}h2{font-size:1.1em;margin:1.8em 0 .5em}p{margin:.2em 0}
.table{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:.2em 0 .2em 2em;text-align:right;white-space:nowrap;border-bottom:1px solid #8884}
th:first-child{text-align:left;padding-left:0}tbody th{font-weight:400}
.plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));gap:1.5em}
figure{margin:0}figcaption{font-weight:600}.legend{font-size:13px}
.legend span{white-space:nowrap;margin-right:.8em}
.legend i{display:inline-block;width:14px;height:3px;margin:0 4px 3px 0;background:currentColor}
text{font-size:12px;fill:currentColor}.grid{stroke:#8884}
.line path{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linejoin:round}
.line circle{fill:currentColor}.line:hover path{stroke-width:3}
.c0{color:#0072b2}.c1{color:#009e73}.c2{color:#d55e00}.c3{color:#999}
.c4{color:#cc79a7}.c5{color:#e69f00}.c6{color:#56b4e9}.c7{color:#b8a800}
)";

Totals sum_of(const Slice& slice) {
  Totals totals;
  for (const Totals& part : slice.classes) {
    totals += part;
  }
  return totals;
}

/// The plots over time. They show the first seed, since a mean would blur what happened when.
class Timeline {
 public:
  Timeline(const Scenario& scenario, const Comparison& comparison)
      : scenario_(scenario),
        comparison_(comparison),
        in_hours_(scenario.duration > std::chrono::hours{2}) {}

  [[nodiscard]] std::string figures() const {
    const double capacity = link_capacity(scenario_);
    const auto of_capacity = [=](double Totals::* bits) {
      return
          [=](const Slice& slice) { return 100 * sum_of(slice).*bits / slice.length / capacity; };
    };
    Plot useful =
        by_variant("Useful bandwidth", "% of link capacity", of_capacity(&Totals::useful));
    useful.lines.push_back(
        line("Offered", grey, comparison_.variants.front(), of_capacity(&Totals::offered)));
    std::string html = figure_of(useful);
    html += figure_of(by_variant("Violations", "% of running time", [](const Slice& slice) {
      return 100 * sum_of(slice).violating / sum_of(slice).running;
    }));
    html += figure_of(by_variant("Tasks without a place", "tasks", [](const Slice& slice) {
      return sum_of(slice).waiting / slice.length;
    }));
    html += figure_of(highest_class());
    for (const VariantRuns& variant : comparison_.variants) {
      html += figure_of(link_loads(variant));
    }
    return html;
  }

 private:
  template <typename Value>
  [[nodiscard]] PlotLine line(std::string_view label, std::size_t colour,
                              const VariantRuns& variant, Value value) const {
    PlotLine result{std::string(label), colour};
    double time = 0;
    for (const Slice& slice : variant.runs.front().slices) {
      result.x.push_back((time + slice.length / 2) / (in_hours_ ? 3600 : 60));
      result.y.push_back(value(slice));
      time += slice.length;
    }
    return result;
  }

  template <typename Value>
  [[nodiscard]] Plot by_variant(const std::string& title, const std::string& unit,
                                Value value) const {
    Plot plot{title, time_label(), unit};
    for (const VariantRuns& variant : comparison_.variants) {
      plot.lines.push_back(line(title_of(variant.variant),
                                static_cast<std::size_t>(variant.variant), variant, value));
    }
    return plot;
  }

  [[nodiscard]] Plot highest_class() const {
    const std::vector<ServiceClass>& classes = scenario_.policy.service_classes;
    const std::size_t index =
        std::ranges::max_element(scenario_.workloads, {}, [&](const Workload& workload) {
          return classes[workload.service_class].priority;
        })->service_class;
    return by_variant(fmt::format("The highest class, {}, outside its limits", classes[index].name),
                      "% of its time", [=](const Slice& slice) {
                        const Totals& totals = slice.classes[index];
                        return 100 * (totals.violating + totals.overdue) /
                               (totals.running + totals.overdue);
                      });
  }

  [[nodiscard]] Plot link_loads(const VariantRuns& variant) const {
    const std::size_t shown = std::min(scenario_.links.size(), colours);
    Plot plot{
        fmt::format("{}: the load on {}", title_of(variant.variant),
                    shown == scenario_.links.size() ? "each link"
                                                    : fmt::format("the first {} links", shown)),
        time_label(), "% of its rate"};
    for (std::size_t index = 0; index < shown; ++index) {
      const Link& link = scenario_.links[index];
      plot.lines.push_back(line(scenario_.full_name(link), index, variant, [&](const Slice& slice) {
        return 100 * slice.link_load[index] / slice.length / link.physics.rate;
      }));
    }
    return plot;
  }

  [[nodiscard]] std::string time_label() const { return in_hours_ ? "hours" : "minutes"; }

  const Scenario& scenario_;
  const Comparison& comparison_;
  bool in_hours_;
};

Plot delay_plot(const Comparison& comparison) {
  Plot plot{"The tail of delay", "nines: 1 is P90, 2 is P99, 3 is P99.9", "ms"};
  for (const VariantRuns& variant : comparison.variants) {
    PlotLine& line = plot.lines.emplace_back(PlotLine{std::string(title_of(variant.variant)),
                                                      static_cast<std::size_t>(variant.variant)});
    for (int tenths = 1; tenths <= 40; ++tenths) {
      double sum = 0;
      for (const RunResult& run : variant.runs) {
        sum += run.delays.quantile(1 - std::pow(10, -tenths / 10.0));
      }
      line.x.push_back(tenths / 10.0);
      line.y.push_back(1000 * sum / static_cast<double>(variant.runs.size()));
    }
  }
  return plot;
}

Plot sweep_plot(const Scenario& scenario, const Comparison& comparison) {
  Plot plot{"Useful bandwidth of static placement", "booking limit, % of a link's rate",
            "% of link capacity"};
  for (const SweepPoint& point : comparison.sweep) {
    if (plot.lines.empty() || plot.lines.back().label != point.policy) {
      plot.lines.push_back(
          {.label = point.policy, .colour = grey + 1 + plot.lines.size(), .dots = true});
    }
    plot.lines.back().x.push_back(point.limit_percent);
    plot.lines.back().y.push_back(useful_percent(scenario, point.runs));
  }
  return plot;
}

std::string table_html(const Table& table) {
  std::string html =
      fmt::format(R"(<h2>{}</h2><div class="table"><table>)", html_text(table.title));
  for (const auto& row : table.rows) {
    const bool header = &row == &table.rows.front();
    html += header ? "<thead><tr>" : "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", header || &cell == &row.front() ? "th" : "td",
                          html_text(cell));
    }
    html += header ? "</tr></thead><tbody>\n" : "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

}  // namespace

std::string html_report(const Scenario& scenario, const Comparison& comparison) {
  std::string html = fmt::format(
      R"(<!doctype html><html lang="en"><head><meta charset="utf-8">)"
      R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
      "<title>{0} (simulated)</title><style>{1}</style></head><body>\n<h1>{0} (simulated)</h1>\n",
      html_text(scenario.name), page_style);
  for (const std::string& line : report_preamble(scenario, comparison)) {
    html += fmt::format("<p>{}</p>\n", html_text(line));
  }
  std::vector<Table> tables = report_tables(scenario, comparison);
  std::string over_seeds = figure_of(delay_plot(comparison));
  std::string sweep;
  if (!comparison.sweep.empty()) {  // Its table is long, and goes last.
    over_seeds += figure_of(sweep_plot(scenario, comparison));
    sweep = table_html(tables.back());
    tables.pop_back();
  }
  for (const Table& table : tables) {
    html += table_html(table);
  }
  html += fmt::format(R"(<h2>Means over the seeds</h2><div class="plots">{}</div>)", over_seeds);
  html += fmt::format(R"(<h2>The course of seed {}</h2><div class="plots">{}</div>)",
                      comparison.first_seed, Timeline(scenario, comparison).figures());
  return html + sweep + "</body></html>";
}

}  // namespace weir::scenario
