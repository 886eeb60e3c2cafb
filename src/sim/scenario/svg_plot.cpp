#include "sim/scenario/svg_plot.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir::scenario {
namespace {

constexpr double plot_left = 58;
constexpr double plot_right = 525;
constexpr double plot_top = 10;
constexpr double plot_bottom = 220;

/// From 0 to a round number, in at most six round steps.
struct Axis {
  double step = 1;
  int steps = 1;
  double from = 0;  // Pixels, as is `to`.
  double to = 0;

  Axis(const Plot& plot, std::vector<double> PlotLine::* values, double start, double end)
      : from(start), to(end) {
    double highest = 0;
    for (const PlotLine& line : plot.lines) {
      for (const double value : line.*values) {
        highest = std::fmax(highest, value);
      }
    }
    highest = highest > 0 ? highest : 1;
    const double decade = std::pow(10, std::floor(std::log10(highest / 6)));
    for (const double multiple : {10, 5, 2, 1}) {
      step = highest / (decade * multiple) <= 6.001 ? decade * multiple : step;
    }
    steps = static_cast<int>(std::ceil(highest / step - 0.001));
  }

  [[nodiscard]] double pixel(double value) const {
    return from + (to - from) * value / (step * steps);
  }
};

std::string grid_of(const Plot& plot, const Axis& x, const Axis& y) {
  std::string svg;
  for (int tick = 0; tick <= y.steps; ++tick) {
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5:g}</text>)",
        plot_left, y.pixel(tick * y.step), plot_right, plot_left - 6, y.pixel(tick * y.step) + 4,
        tick * y.step);
  }
  for (int tick = 0; tick <= x.steps; ++tick) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g}</text>)",
                       x.pixel(tick * x.step), plot_bottom + 17, tick * x.step);
  }
  svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                     (plot_left + plot_right) / 2, plot_bottom + 35, html_text(plot.x_label));
  return svg +
         fmt::format(
             R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
             (plot_top + plot_bottom) / 2, html_text(plot.y_label));
}

std::string line_of(const PlotLine& line, const Axis& x, const Axis& y) {
  std::string path;
  std::string dots;
  bool joined = false;
  for (std::size_t index = 0; index < line.x.size(); ++index) {
    if (std::isnan(line.y[index])) {
      joined = false;
      continue;
    }
    const double across = x.pixel(line.x[index]);
    const double down = y.pixel(line.y[index]);
    path += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', across, down);
    joined = true;
    if (line.dots) {
      dots += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{:g}: {:.4g}</title></circle>)", across,
          down, line.x[index], line.y[index]);
    }
  }
  return fmt::format(R"(<g class="line c{}"><title>{}</title><path d="{}"/>{}</g>)", line.colour,
                     html_text(line.label), path, dots);
}

}  // namespace

std::string figure_of(const Plot& plot) {
  const Axis x(plot, &PlotLine::x, plot_left, plot_right);
  const Axis y(plot, &PlotLine::y, plot_bottom, plot_top);
  std::string legend;
  std::string lines;
  for (const PlotLine& line : plot.lines) {
    legend +=
        fmt::format(R"(<span><i class="c{}"></i>{}</span> )", line.colour, html_text(line.label));
    lines.insert(0, line_of(line, x, y));  // The first is drawn on top.
  }
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><div class="legend">{1}</div>)"
      R"(<svg viewBox="0 0 540 262" role="img" aria-label="{0}">{2}{3}</svg></figure>)"
      "\n",
      html_text(plot.title), legend, grid_of(plot, x, y), lines);
}

std::string html_text(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()},
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

}  // namespace weir::scenario
