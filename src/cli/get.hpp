// `weir get`: jobs, nodes, cards, links, pools, migrations and decisions, from a running Weir.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "cli/remote_options.hpp"

namespace weir {

/// Each may also be typed without its last letter.
inline constexpr auto kinds_to_get =
    std::to_array<std::string_view>({"jobs", "nodes", "cards", "links", "pools", "migrations",
                                     "decisions", "loans", "rentals", "forecasts"});

/// By the name of the API's parameter, which is also that of the flag.
using Filters = std::map<std::string, std::optional<std::string>>;

struct GetOptions {
  RemoteOptions remote;
  std::optional<std::string> kind;  // None for a summary.
  std::optional<std::string> name;
  Filters filters;
  std::size_t limit = 100;
  bool all = false;
};

int get(const GetOptions& options);

}  // namespace weir
