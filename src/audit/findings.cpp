#include "audit/findings.hpp"

#include <fmt/format.h>
#include "codec/resource_list.hpp"
#include "codec/time.hpp"
#include "debug/csv.hpp"
#include "debug/fields_json.hpp"
#include "debug/wording.hpp"

namespace weir::audit {
namespace {

using debug::Json;

Json id_json(const std::optional<DecisionId>& id) {
  return id ? Json(to_text(*id)) : Json{};
}

/// In the order of the CSV's header.
Json json_of_grant(const Grant& grant) {
  const auto time = [](const std::optional<WallTime>& at) {
    return at ? Json(time_text(*at)) : Json{};
  };
  Json cards = Json::array();
  for (const CardGrant& card : grant.place.cards) {
    cards.push_back(card.name);
  }
  const JobSpec& job = *grant.job;
  return {{"from", time(grant.from)},
          {"until", time(grant.until)},
          {"decision", id_json(grant.decision)},
          {"job", job.key.name},
          {"run", job.key.run},
          {"task", grant.attempt.task},
          {"attempt", grant.attempt.attempt},
          {"pool", job.pool},
          {"cluster", grant.cluster},
          {"node", grant.place.node},
          {"cards", std::move(cards)},
          {"resources", list_resources(job.demand.resources)},
          {"basis", grant.basis},
          {"rules", grant.rules},
          {"why", grant.why},
          {"end", grant.end},
          {"violates", grant.broken}};
}

/// "gpu0; gpu1", "cpu=4; gpu=1".
std::string flat_text(const Json& value) {
  if (!value.is_structured()) {
    return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
  }
  std::vector<std::string> parts;
  for (const auto& [name, part] : value.items()) {
    parts.push_back((value.is_object() ? name + '=' : "") + part.get<std::string>());
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

std::string grant_csv(const Grant& grant) {
  const Json json = json_of_grant(grant);
  std::vector<std::string> cells;
  for (const auto& [name, value] : json.items()) {
    cells.push_back(debug::csv_cell(flat_text(value)));
  }
  return fmt::to_string(fmt::join(cells, ","));
}

std::string grant_json(const Grant& grant) {
  return debug::json_text(json_of_grant(grant), -1);
}

std::string verdict_json(const Verdict& verdict) {
  Json violations = Json::array();
  for (const Violation& one : verdict.violations) {
    violations.push_back({{"tick", one.at.tick},
                          {"time", time_text(one.at.time)},
                          {"rule", one.rule},
                          {"job", one.job.name},
                          {"run", one.job.run},
                          {"task", one.task ? Json(*one.task) : Json{}},
                          {"node", one.node},
                          {"decision", id_json(one.decision)},
                          {"fault", one.fault}});
  }
  return debug::json_text({{"from", time_text(verdict.span.first.time)},
                           {"until", time_text(verdict.span.last.time)},
                           {"rules", verdict.rules},
                           {"places", verdict.grants},
                           {"requests", verdict.requests},
                           {"broken", verdict.broken},
                           {"violations", std::move(violations)}},
                          -1);
}

std::string verdict_text(const Verdict& verdict) {
  using debug::counted;
  debug::Page page;
  page.line(fmt::format("Checked {} and {} for nodes, in {}.", counted(verdict.grants, "place"),
                        counted(verdict.requests, "request"), to_text(verdict.span)));
  page.line(verdict.rules.empty()
                ? "No rule was in force."
                : fmt::format("Rules in force: {}.", fmt::join(verdict.rules, ", ")));
  page.line(verdict.broken == 0 ? "No violation." : counted(verdict.broken, "violation") + '.');
  Rows rows{{"TIME", "TICK", "RULE", "JOB", "RUN", "TASK", "NODE", "DECISION", "FAULT"}};
  for (const Violation& one : verdict.violations) {
    rows.push_back({time_text(one.at.time), std::to_string(one.at.tick), one.rule, one.job.name,
                    one.job.run, one.task ? std::to_string(*one.task) : "", one.node,
                    flat_text(id_json(one.decision)), one.fault});
  }
  page.table(
      verdict.broken > std::ssize(verdict.violations) ? "The first violations" : "Violations",
      std::move(rows), "<>");
  return page.text();
}

}  // namespace weir::audit
