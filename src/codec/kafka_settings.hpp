// The rules for the `kafka` section that need no librdkafka. The functions throw BadField.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir {

/// Returns the addresses joined by commas alone.
std::string parse_brokers(std::string_view text);

inline constexpr std::string_view prefix_rule = "up to 200 letters, digits, '.', '_' and '-'";
std::string parse_prefix(std::string_view text);

inline constexpr std::string_view shards_rule =
    "up to 64 names of up to 32 letters, digits and '-'";
std::vector<std::string> parse_shards(std::string_view text);

std::string parse_team_name(std::string_view text);

/// Refuses a property that Weir must set itself, and says why.
void check_property_is_free(std::string_view name);

/// The start of the text, up to the first character that no key or topic name has.
std::string_view leading_word(std::string_view text);

}  // namespace weir
