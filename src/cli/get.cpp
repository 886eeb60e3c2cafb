#include "cli/get.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cli/tables.hpp"
#include "cli/terminal.hpp"
#include "codec/config.hpp"
#include "codec/text.hpp"
#include "connectors/file/output.hpp"

namespace weir {
namespace {

std::string kind_named(const std::string& typed) {
  const std::string kind = lower_case(typed) + (lower_case(typed).ends_with('s') ? "" : "s");
  if (std::ranges::count(kinds_to_get, kind) == 0) {
    throw InputError(fmt::format("get: {} is no kind of thing; {}", in_quotes(typed),
                                 suggestion(kind, kinds_to_get)));
  }
  return kind;
}

void get_list(Remote& remote, const std::string& kind, const http::Pairs& parameters,
              const GetOptions& options) {
  Json page = remote.list("/v1/" + kind, parameters,
                          options.all ? std::numeric_limits<std::size_t>::max() : options.limit);
  if (options.remote.json) {
    print_json(page);
    return;
  }
  Json& items = page["items"];
  if (kind == "decisions") {
    std::reverse(items.begin(), items.end());
  }
  print_list(kind, items);
  flush_output();
  if (items.empty()) {
    fmt::print(stderr, "There are no {}{}.\n", parameters.empty() ? "" : "such ", kind);
  } else if (!page["next"].is_null()) {
    fmt::print(stderr, "{} of {} {}; --all lists the rest.\n", items.size(), page["total"].dump(),
               kind);
  }
  if (page.value("paused", false)) {
    fmt::print(stderr, "Migration is paused; `weir migration resume` lets it go on.\n");
  }
}

}  // namespace

int get(const GetOptions& options) {
  const std::string kind = options.kind ? kind_named(*options.kind) : "";
  http::Pairs parameters;
  for (const auto& [key, value] : options.filters) {
    if (value) {
      parameters.emplace_back(kind == "links" && key == "state" ? "condition" : key, *value);
    }
  }
  // For the kinds with no page of their own, a name narrows the list.
  static const std::map<std::string, std::string> narrowed_by{
      {"cards", "node"},   {"pools", "pool"},     {"decisions", "job"},
      {"loans", "search"}, {"rentals", "search"}, {"forecasts", "search"}};
  if (options.name && narrowed_by.contains(kind)) {
    parameters.emplace_back(narrowed_by.at(kind), *options.name);
  }

  Remote remote{options.remote};
  if (kind.empty()) {
    const Json overview = remote.get("/v1/overview", parameters);
    options.remote.json ? print_json(overview) : print_overview(overview);
  } else if (options.name && !narrowed_by.contains(kind)) {
    const Json item = remote.get(item_path(kind, *options.name), parameters);
    options.remote.json ? print_json(item) : print_details(kind, item);
  } else {
    get_list(remote, kind, parameters, options);
  }
  flush_output();
  return 0;
}

}  // namespace weir
