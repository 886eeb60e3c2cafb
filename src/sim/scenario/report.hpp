// A comparison as figures: means and spreads over the seeds, in tables and in JSON.
#pragma once

#include <string>
#include <vector>

#include "sim/scenario/comparison.hpp"

namespace weir::scenario {

/// The first row is the header, and the first cell of a row its label.
struct Table {
  std::string title;
  std::vector<std::vector<std::string>> rows;
};

/// What was simulated, in sentences.
std::vector<std::string> report_preamble(const Scenario& scenario, const Comparison& comparison);
std::vector<Table> report_tables(const Scenario& scenario, const Comparison& comparison);

/// "No prediction".
std::string_view title_of(Variant variant);
/// The mean over the runs, as a percentage of the link capacity.
double useful_percent(const Scenario& scenario, const std::vector<RunResult>& runs);

// None ends in a line break.
std::string text_report(const Scenario& scenario, const Comparison& comparison);
std::string json_report(const Scenario& scenario, const Comparison& comparison);
/// One page that needs no other file, script or network.
std::string html_report(const Scenario& scenario, const Comparison& comparison);

}  // namespace weir::scenario
