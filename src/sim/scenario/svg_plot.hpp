// Line plots as inline SVG, styled by the page's classes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weir::scenario {

struct PlotLine {
  std::string label;
  std::size_t colour = 0;  // The page's class `c0`, `c1` and so on.
  std::vector<double> x;
  std::vector<double> y;  // Not negative. One that is not a number breaks the line.
  bool dots = false;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<PlotLine> lines;
};

/// A `figure` element. Both axes begin at 0.
std::string figure_of(const Plot& plot);

/// For the text of an element or an attribute.
std::string html_text(std::string_view text);

}  // namespace weir::scenario
