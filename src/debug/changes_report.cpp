// The changes between two courses of events, as tables and as JSON.
#include <fmt/format.h>

#include <ranges>

#include "debug/changes.hpp"
#include "debug/fields_json.hpp"
#include "debug/wording.hpp"

namespace weir::debug {
namespace {

using Verdict = Changes::Verdict;

constexpr std::array<std::string_view, Changes::kinds> kind_names{"place", "release", "migration",
                                                                  "abort", "drop"};
constexpr std::array<std::string_view, Changes::verdicts> verdict_names{
    "same", "elsewhere", "earlier", "later", "gone", "added"};
constexpr std::size_t most_shown = 20;

/// Named counts of one kind of decision: those of each course, and then of each verdict.
std::vector<std::pair<std::string_view, std::int64_t>> counts_of(const Changes& changes,
                                                                 std::size_t index) {
  const auto kind = static_cast<Changes::Kind>(index);
  std::vector<std::pair<std::string_view, std::int64_t>> counts{
      {"recorded", -changes.count(kind, Verdict::added)},
      {"what_if", -changes.count(kind, Verdict::gone)}};
  for (std::size_t verdict = 0; verdict < Changes::verdicts; ++verdict) {
    const std::int64_t count = changes.count(kind, static_cast<Verdict>(verdict));
    counts[0].second += count;
    counts[1].second += count;
    counts.emplace_back(verdict_names.at(verdict), count);
  }
  return counts;
}

std::string brief_text(const std::optional<Changes::Brief>& brief, WallTime first) {
  if (!brief) {
    return "-";
  }
  const std::string where = brief->where.empty() ? "dropped" : brief->where;
  return brief->time > first ? fmt::format("{}, {} later", where, to_text(brief->time - first))
                             : where;
}

Json brief_json(const std::optional<Changes::Brief>& brief) {
  if (!brief) {
    return nullptr;
  }
  return {{"time", json_of(brief->time)}, {"where", brief->where}, {"message", brief->message}};
}

}  // namespace

std::string changes_text(const Changes& changes) {
  Page page;
  const std::int64_t changed = changes.changed();
  page.line(fmt::format("Over {}, {} would change.", to_text(changes.span()),
                        changed == 0 ? "no decision" : counted(changed, "decision")));
  if (changes.refusals() > 0) {
    const RefusedEvent& first = changes.first_refusal();
    page.line(fmt::format("{} would be rejected, first that of {}: {}: {}",
                          counted(changes.refusals(), "submit"), to_text(first.job), first.field,
                          first.message));
  }
  if (changes.job() && changed == 0 && changes.count(Changes::Kind::place, Verdict::same) == 0) {
    page.line(
        fmt::format("In neither course is {} placed in that range.", to_text(*changes.job())));
  }
  Rows counts{
      {"KIND", "RECORDED", "WHAT-IF", "SAME", "ELSEWHERE", "EARLIER", "LATER", "GONE", "ADDED"}};
  for (std::size_t kind = 0; kind < Changes::kinds; ++kind) {
    auto& row = counts.emplace_back(1, std::string{kind_names.at(kind)});
    for (const auto& [name, count] : counts_of(changes, kind)) {
      row.push_back(std::to_string(count));
    }
  }
  page.table({}, std::move(counts), "<>>>>>>>>");

  Rows list{{"TIME", "JOB", "TASK", "KIND", "ID", "RECORDED", "WHAT-IF"}};
  for (const auto& [time, change] : changes.listed() | std::views::take(most_shown)) {
    list.push_back({time_text(time),
                    change.job.name + (change.job.run.empty() ? "" : "/" + change.job.run),
                    change.kind == Changes::Kind::drop ? "-" : std::to_string(change.task),
                    std::string{kind_names.at(static_cast<std::size_t>(change.kind))},
                    change.recorded ? to_text(change.recorded->id) : "-",
                    brief_text(change.recorded, time), brief_text(change.what_if, time)});
  }
  page.table(changes.listed().size() > most_shown
                 ? fmt::format("The first {} changes (--json lists up to {})", most_shown,
                               Changes::most_listed)
                 : "The changes",
             std::move(list), "<<>");
  return page.text();
}

std::string changes_json(const Changes& changes) {
  Json json{{"from", changes.span().first.tick},
            {"until", changes.span().last.tick},
            {"changed", changes.changed()},
            {"rejected_submits", changes.refusals()}};
  for (std::size_t kind = 0; kind < Changes::kinds; ++kind) {
    for (const auto& [name, count] : counts_of(changes, kind)) {
      json["counts"][kind_names.at(kind)][name] = count;
    }
  }
  Json& list = json["changes"] = Json::array();
  for (const auto& [time, change] : changes.listed()) {
    list.push_back({{"job", change.job.name},
                    {"run", change.job.run},
                    {"task", change.task},
                    {"kind", kind_names.at(static_cast<std::size_t>(change.kind))},
                    {"change", verdict_names.at(static_cast<std::size_t>(change.verdict))},
                    {"id", change.recorded ? json_of(change.recorded->id) : Json{}},
                    {"recorded", brief_json(change.recorded)},
                    {"what_if", brief_json(change.what_if)}});
  }
  return json_text(json);
}

}  // namespace weir::debug
