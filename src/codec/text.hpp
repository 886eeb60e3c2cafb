// Users' text, made safe to put into a message.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

bool is_utf8(std::string_view text);

/// Whether it is UTF-8 with nothing that steers a terminal, breaks a line or reorders text.
bool is_printable(std::string_view text);

/// Spells out what is not printable ("\n", "\u001b", "\xff"). A result longer than `max_bytes` is
/// cut between two characters, and ends in "..." within that length.
std::string printable(std::string_view text, std::size_t max_bytes);

/// As JSON writes it, with its quotes. Bytes that are no UTF-8 are replaced.
std::string json_string(std::string_view text, bool only_ascii = false);

/// The start of a value, printable and in single quotes.
std::string in_quotes(std::string_view text);

/// "did you mean 'x'?" where one of `known` is close to `name`, otherwise a list of them all.
std::string suggestion(std::string_view name, std::span<const std::string_view> known);

std::string lower_case(std::string_view text);

using Rows = std::vector<std::vector<std::string>>;

/// Rows of equal length as indented lines. `sides` has '<' or '>' for each column; the rest are
/// '<'.
std::vector<std::string> aligned(const Rows& rows, std::string_view sides);

}  // namespace weir
