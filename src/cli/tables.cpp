#include "cli/tables.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "cli/terminal.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/amounts.hpp"

namespace weir {
namespace {

using Columns = std::vector<TableColumn>;
constexpr auto number_column = TableColumn::Kind::number;
constexpr auto state_column = TableColumn::Kind::state;

/// The member at a JSON pointer, or null.
Json member_at(const Json& item, const std::string& pointer) {
  const Json::json_pointer path{pointer};
  return item.contains(path) ? item[path] : Json{};
}

auto member(const std::string& pointer, std::string (*show)(const Json&) = cell_text) {
  return [pointer, show](const Json& item) { return show(member_at(item, pointer)); };
}

/// "6/8".
auto booked_of(const std::string& resource) {
  return [resource](const Json& node) {
    const Json total = member_at(node, "/resources/" + resource);
    return total.is_null() ? "-"
                           : resource_text(resource, node["booked"].value(resource, 0.0)) + '/' +
                                 resource_text(resource, total);
  };
}

std::string milliseconds_text(const Json& value) {
  return value.is_null() ? "-" : to_text(Duration{std::llround(1000 * value.get<double>())});
}

std::string place_summary(const Json& place) {
  std::vector<std::string> cards;
  for (const Json& card : place["cards"]) {
    cards.push_back(card["name"]);
  }
  return cell_text(place["node"]) +
         (cards.empty() ? "" : fmt::format(" ({})", fmt::join(cards, ",")));
}

Columns job_columns() {
  return {
      {"JOB", job_text},
      {"POOL", member("/pool")},
      {"STATE", member("/state"), state_column},
      {"TASKS",
       [](const Json& job) {
         return job.contains("tasks") ? job["running"].dump() + '/' + job["tasks"].dump() : "-";
       },
       number_column},
      {"GPU", [](const Json& job) { return resource_text("gpu", member_at(job, "/booked/gpu")); },
       number_column},
      {"PRIORITY", member("/priority"), number_column},
      {"FOR", member("/since", age_text), number_column},
      {"REASON", [](const Json& job) {
         const std::string message = job["message"];
         return job["reason"].is_null() ? message : cell_text(job["reason"]) + ": " + message;
       }}};
}

Columns node_columns() {
  return {{"NODE", member("/name")},
          {"CLUSTER", member("/cluster")},
          {"STATE", member("/state"), state_column},
          {"TASKS", member("/tasks"), number_column},
          {"GPU", booked_of("gpu"), number_column},
          {"CPU", booked_of("cpu"), number_column},
          {"MEMORY", booked_of("memory"), number_column},
          {"WORST LINK", member("/worst_link/name")},
          {"LOAD", member("/worst_link/load", part_text), number_column},
          {"CONDITION", member("/worst_link/condition"), state_column}};
}

Columns card_columns() {
  return {{"NODE", member("/node")},
          {"CARD", member("/name")},
          {"KIND", member("/kind")},
          {"MODEL", member("/model")},
          {"STATE", member("/state"), state_column},
          {"BOOKED", member("/booked", part_text), number_column},
          {"BUSY", member("/utilization", part_text), number_column},
          {"HEADROOM", member("/headroom_bps", rate_text), number_column},
          {"PATH", member("/path")},
          {"JOBS", member("/jobs")}};
}

Columns link_columns() {
  return {
      {"LINK", member("/name")},
      {"NODE", member("/node")},
      {"CONDITION", member("/condition"), state_column},
      {"LOAD", member("/load", part_text), number_column},
      {"RATE", member("/rate_bps", rate_text), number_column},
      {"BOOKED", member("/booked_bps", rate_text), number_column},
      {"USED", member("/used_bps", rate_text), number_column},
      {"FORECAST", member("/forecast_bps", rate_text), number_column},
      {"HEADROOM", member("/headroom_bps", rate_text), number_column},
      {"DELAY", member("/delay_ms", milliseconds_text), number_column},
      {"LOSS",
       [](const Json& link) { return link["loss"].is_null() ? "-" : percent_text(link["loss"]); },
       number_column},
      {"TASKS", member("/tasks"), number_column},
      {"IN TROUBLE", member("/troubled_tasks"), number_column}};
}

Columns pool_columns() {
  Columns columns{
      {"POOL", [](const Json& row) { return row.value("path", ""); }},
      {"RUNNING", [](const Json& row) { return row.value("running", ""); }, number_column},
      {"WAITING", [](const Json& row) { return row.value("queued", ""); }, number_column},
      {"RESOURCE", member("/resource")}};
  for (const auto& [title, key] : {std::pair{"USED", "/used"},
                                   {"WANTED", "/waiting"},
                                   {"RESERVED", "/reservation"},
                                   {"ENTITLED", "/entitlement"},
                                   {"LIMIT", "/limit"}}) {
    columns.push_back({title,
                       [pointer = std::string{key}](const Json& row) {
                         return resource_text(row["resource"], member_at(row, pointer));
                       },
                       number_column});
  }
  return columns;
}

/// A row for each resource, the scarcest first. The pool's own cells stand in its first.
Json pool_rows(const Json& pools) {
  Json rows = Json::array();
  for (const Json& pool : pools) {
    std::multimap<std::ptrdiff_t, Json> ranked;
    for (const auto& [name, figures] : pool["resources"].items()) {
      const auto rank = std::ranges::find(built_in_resources, name) - built_in_resources.begin();
      ranked.emplace(rank, figures)->second["resource"] = name;
    }
    if (ranked.empty()) {
      ranked.emplace(0, Json{{"resource", ""}});
    }
    ranked.begin()->second.update({{"path", pool["path"]},
                                   {"running", pool["running_jobs"].dump()},
                                   {"queued", pool["waiting_jobs"].dump()}});
    for (const auto& [rank, row] : ranked) {
      rows.push_back(row);
    }
  }
  return rows;
}

Columns migration_columns() {
  return {{"MIGRATION", member("/id")},
          {"JOB", job_text},
          {"TASK", member("/task"), number_column},
          {"STATE", member("/state"), state_column},
          {"STEP", [](const Json& one) { return cell_text(one["steps"].back()["step"]); }},
          {"FROM", member("/from", place_summary)},
          {"TO", member("/to", place_summary)},
          {"AGE", member("/steps/0/sent", age_text), number_column},
          {"WHY", member("/steps/0/message")}};
}

Columns step_columns() {
  const auto took = [](const Json& step) {
    const auto time = [&](const char* key) { return parse_time(step[key].get<std::string>(), {}); };
    return step["sent"].is_null() || step["ended"].is_null()
               ? "-"
               : to_text(time("ended") - time("sent"));
  };
  return {{"STEP", member("/step")},      {"DECISION", member("/decision")},
          {"NODE", member("/node")},      {"SENT", member("/sent")},
          {"TOOK", took, number_column},  {"SENDS", member("/sends"), number_column},
          {"MESSAGE", member("/message")}};
}

Columns decision_columns() {
  return {
      {"TIME", member("/time")},
      {"ID", member("/id")},
      {"DECISION", [](const Json& one) { return decision_summary(decision_in(one).decision); }}};
}

/// "2/4": what is borrowed, of the virtual node's size.
auto borrowed_of(const std::string& resource) {
  return [resource](const Json& loan) {
    return loan["capacity"].contains(resource)
               ? resource_text(resource, loan["borrowed"].value(resource, 0.0)) + '/' +
                     resource_text(resource, loan["size"].value(resource, 0.0))
               : "-";
  };
}

Columns loan_columns() {
  return {{"NODE", member("/node")},
          {"CLUSTER", member("/cluster")},
          {"LEASE", member("/lease")},
          {"STATE", member("/state"), state_column},
          {"GPU", borrowed_of("gpu"), number_column},
          {"CPU", borrowed_of("cpu"), number_column},
          {"MEMORY", borrowed_of("memory"), number_column},
          {"UNTIL", member("/until")}};
}

Columns rental_columns() {
  return {{"REQUEST", member("/request")},
          {"STATE", member("/state"), state_column},
          {"NODE", member("/node")},
          {"TASKS", member("/tasks"), number_column},
          {"SINCE", member("/since")},
          {"PAID UNTIL", member("/until")},
          {"COST",
           [](const Json& rental) { return fmt::format("{:.2f}", rental["cost"].get<double>()); },
           number_column}};
}

Columns forecast_columns() {
  const auto figure = [](const char* key) {
    return [key](const Json& one) {
      return one[key].is_null() ? "-" : resource_text(one["resource"], one[key]);
    };
  };
  return {{"OF",
           [](const Json& one) {
             return one.contains("job") ? job_text(one) : cell_text(one["node"]);
           }},
          {"WHAT", member("/resource")},
          {"NOW", figure("latest"), number_column},
          {"IN 15M", figure("forecast"), number_column},
          {"AT MOST", figure("upper"), number_column}};
}

Columns place_columns() {
  return {{"JOB", job_text},
          {"TASK", member("/task"), number_column},
          {"ATTEMPT", member("/attempt"), number_column},
          {"PHASE", member("/phase"), state_column},
          {"PLACE", member("/place", place_summary)},
          {"BANDWIDTH", member("/bandwidth_bps", rate_text), number_column}};
}

/// The counts that are not zero: "3 READY, 1 DRAINED".
std::string counts_text(const Json& counts) {
  std::vector<std::string> parts;
  for (const auto& [name, count] : counts.items()) {
    if (count != 0) {
      parts.push_back(count.dump() + ' ' + name);
    }
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

void print_list(std::string_view kind, const Json& items) {
  static const std::map<std::string_view, Columns (*)()> columns{
      {"jobs", job_columns},           {"nodes", node_columns},
      {"cards", card_columns},         {"links", link_columns},
      {"pools", pool_columns},         {"migrations", migration_columns},
      {"decisions", decision_columns}, {"steps", step_columns},
      {"places", place_columns},       {"loans", loan_columns},
      {"rentals", rental_columns},     {"forecasts", forecast_columns}};
  print_table(columns.at(kind)(), kind == "pools" ? pool_rows(items) : items);
}

void print_details(std::string_view kind, const Json& item) {
  print_list(kind, Json::array({item}));
  if (item.contains("asked")) {
    print_line("");
    print_line(fmt::format("Each task asks for {}.", cell_text(item["asked"])));
  }
  for (const char* part : {"cards", "links", "places", "steps", "decisions"}) {
    if (item.contains(part) && !item[part].empty()) {
      print_line("");
      print_list(part, item[part]);
    }
  }
}

void print_overview(const Json& overview) {
  const auto of = [&](const char* key) { return cell_text(overview[key]); };
  const Json& reasons = overview["reasons"];
  const Rows rows{
      {"Jobs", fmt::format("{} running, {} waiting{}", of("running_jobs"), of("waiting_jobs"),
                           reasons.empty() ? "" : " (" + counts_text(reasons) + ')')},
      {"Tasks", fmt::format("{} running, {} starting, {} waiting", of("running_tasks"),
                            of("starting_tasks"), of("waiting_tasks"))},
      {"Accelerators",
       fmt::format("{} booked of {}", resource_text("gpu", overview["booked_accelerators"]),
                   of("accelerators"))},
      {"Nodes", counts_text(overview["nodes"])},
      {"Links", counts_text(overview["links"])},
      {"Migrations",
       of("migrations") + " under way" + (overview["migration_paused"] == true ? ", paused" : "")},
      {"Last tick", fmt::format("{}, {} ago", of("tick"), age_text(overview["time"]))}};
  for (const std::string& line : aligned(rows, "")) {
    print_line(line.substr(line.find_first_not_of(' ')));
  }
}

}  // namespace weir
