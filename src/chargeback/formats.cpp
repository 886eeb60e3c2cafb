#include "chargeback/formats.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "debug/csv.hpp"
#include "debug/wording.hpp"

namespace weir::chargeback {
namespace {

struct Unit {
  std::string name;
  double size = 1;  // In the units of `Amounts`.

  [[nodiscard]] double hours(Sum use) const {
    constexpr auto hour = static_cast<double>(Duration{std::chrono::hours{1}}.count());
    return static_cast<double>(use) / (size * hour);
  }
};

Unit unit_of(std::string_view resource) {
  if (resource == "memory" || resource == "gpu_memory") {
    return {"GiB-hours", 1024.0 * 1024 * 1024};
  }
  if (resource == "bandwidth") {
    return {"Gbps-hours", 1e9};
  }
  const auto one = static_cast<double>(units_in_one(resource));
  if (is_accelerator(resource)) {
    return {"card-hours", one};
  }
  if (resource == "cpu") {
    return {"core-hours", one};
  }
  return {resource == "queues" ? "queue-hours" : "unit-hours", one};
}

std::vector<std::string> table_row(const Charge& charge, const Use& use) {
  const Unit unit = unit_of(charge.resource);
  const auto figure = [&](Sum amount) { return fmt::format("{:.4f}", unit.hours(amount)); };
  return {charge.pool,          charge.resource,     figure(use.own),
          figure(use.borrowed), figure(use.total()), unit.name};
}

using debug::csv_text;

/// Never with an exponent.
std::string csv_number(double value) {
  std::string text = fmt::format("{:.9f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) {
    text.pop_back();
  }
  return text;
}

}  // namespace

std::string statement_table(const Statement& statement) {
  std::set<std::string_view> parents;
  for (const Charge& charge : statement.charges) {
    if (charge.pool != "/") {
      const std::string_view parent = parent_pool(charge.pool);
      parents.insert(parent.empty() ? "/" : parent);
    }
  }
  Rows pools{{"POOL", "RESOURCE", "OWN", "BORROWED", "TOTAL", "UNIT"}};
  Rows subtrees{{"SUBTREE", "RESOURCE", "OWN", "BORROWED", "TOTAL", "UNIT"}};
  for (const Charge& charge : statement.charges) {
    if (charge.direct.total() > 0) {
      pools.push_back(table_row(charge, charge.direct));
    }
    if (parents.contains(charge.pool)) {
      subtrees.push_back(table_row(charge, charge.subtree));
    }
  }

  debug::Page page;
  page.line(fmt::format("From {} until {}", time_text(statement.from), time_text(statement.until)));
  if (statement.charges.empty()) {
    page.heading("Nothing was booked.");
  }
  page.table("Each pool's jobs; these rows add up", std::move(pools), "<<>>><");
  page.table("Each parent with all beneath it; these rows repeat the hours above",
             std::move(subtrees), "<<>>><");
  return page.text();
}

std::string statement_csv(const Statement& statement) {
  std::string text =
      "from,until,pool,resource,unit,own,borrowed,total,subtree_own,subtree_borrowed,subtree_total";
  const std::string range = time_text(statement.from) + ',' + time_text(statement.until);
  for (const Charge& charge : statement.charges) {
    const Unit unit = unit_of(charge.resource);
    text += fmt::format("\n{},{},{},{}", range, csv_text(charge.pool), csv_text(charge.resource),
                        unit.name);
    for (const Use& use : {charge.direct, charge.subtree}) {
      for (const Sum amount : {use.own, use.borrowed, use.total()}) {
        text += ',' + csv_number(unit.hours(amount));
      }
    }
  }
  return text;
}

std::string statement_json(const Statement& statement) {
  using Json = nlohmann::ordered_json;
  Json charges = Json::array();
  for (const Charge& charge : statement.charges) {
    const Unit unit = unit_of(charge.resource);
    const auto figures = [&](const Use& use) {
      return Json{{"own", unit.hours(use.own)},
                  {"borrowed", unit.hours(use.borrowed)},
                  {"total", unit.hours(use.total())}};
    };
    Json row{{"pool", charge.pool}, {"resource", charge.resource}, {"unit", unit.name}};
    row.update(figures(charge.direct));
    row["subtree"] = figures(charge.subtree);
    charges.push_back(std::move(row));
  }
  return Json{{"from", time_text(statement.from)},
              {"until", time_text(statement.until)},
              {"charges", std::move(charges)}}
      .dump();
}

}  // namespace weir::chargeback
