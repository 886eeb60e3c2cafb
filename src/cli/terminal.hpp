// The API's answers for people. All that is printed here is made printable first.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/remote.hpp"
#include "codec/decision_codec.hpp"

namespace weir {

/// On a terminal, unless NO_COLOR is set or TERM is dumb.
bool output_has_colour();

struct TableColumn {
  enum class Kind : std::uint8_t { text, number, state };

  std::string_view title;
  std::function<std::string(const Json& item)> cell;
  Kind kind = Kind::text;
};

void print_line(std::string_view text);
/// With every character past ASCII escaped, so that it too is safe on a terminal.
void print_json(const Json& json, int indent = 2);
/// Prints nothing for no items.
void print_table(const std::vector<TableColumn>& columns, const Json& items);

// Each gives "-" for null.
std::string cell_text(const Json& value);
std::string rate_text(const Json& bits_per_second);
std::string part_text(const Json& fraction);
std::string age_text(const Json& time);
std::string resource_text(const std::string& resource, const Json& amount);

/// "train" or "train/monday".
std::string job_text(const Json& item);
PublishedDecision decision_in(const Json& json);
/// "train: status WAITING (NO_FIT): needs 3 gpu on one node".
std::string decision_summary(const Decision& decision);

}  // namespace weir
