// What `weir get` prints for each kind of answer.
#pragma once

#include <string_view>

#include "cli/remote.hpp"

namespace weir {

/// `kind` is one of `kinds_to_get`.
void print_list(std::string_view kind, const Json& items);
/// A job, a node, a link or a migration, with all that it holds.
void print_details(std::string_view kind, const Json& item);
void print_overview(const Json& overview);

}  // namespace weir
