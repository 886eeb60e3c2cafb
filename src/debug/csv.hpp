// Users' text as cells of CSV.
#pragma once

#include <string>
#include <string_view>

namespace weir::debug {

/// Quoted, and with an apostrophe before anything that a spreadsheet could take for a formula.
std::string csv_text(std::string_view name);
/// The same, but a plain word stays as it is.
std::string csv_cell(std::string_view name);

}  // namespace weir::debug
