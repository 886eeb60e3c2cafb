// A statement as a table, as CSV and as JSON. None ends with a line break.
#pragma once

#include <string>

#include "chargeback/statement.hpp"

namespace weir::chargeback {

std::string statement_table(const Statement& statement);
std::string statement_csv(const Statement& statement);
std::string statement_json(const Statement& statement);

}  // namespace weir::chargeback
