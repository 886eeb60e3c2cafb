#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "codec/text.hpp"
#include "codec/time.hpp"
#include "connectors/file/output.hpp"
#include "core/model/amounts.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "debug/trail.hpp"
#include "debug/wording.hpp"

namespace weir {
namespace {

/// All are of one length, and every cell of a column has one, so the column stays aligned.
std::string in_colour(const std::string& state) {
  constexpr int red = 31;
  constexpr int green = 32;
  constexpr int yellow = 33;
  constexpr int plain = 39;
  static const std::map<std::string, int> colours{
      {"RUNNING", green},   {"READY", green},    {"OK", green},       {"DONE", green},
      {"SUCCEEDED", green}, {"OWNER", green},    {"WAITING", yellow}, {"RISING", yellow},
      {"STALE", yellow},    {"DRAINED", yellow}, {"SUSPECT", yellow}, {"RETURNING", yellow},
      {"MOVING", yellow},   {"FAILED", red},     {"DROPPED", red},    {"CONGESTED", red},
      {"DOWN", red},        {"UNHEALTHY", red},  {"LOST", red},       {"ABORTED", red},
      {"INTERRUPTED", red}};
  const int* colour = lookup(colours, state);
  return fmt::format("\033[{}m{}\033[{}m", colour != nullptr ? *colour : plain, state, plain);
}

}  // namespace

bool output_has_colour() {
  const char* terminal = std::getenv("TERM");
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) == 1 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view{terminal} != "dumb");
}

void print_line(std::string_view text) {
  write_line(printable(text, limits::record_bytes));
}

void print_json(const Json& json, int indent) {
  write_line(json.dump(indent, ' ', true));
}

void print_table(const std::vector<TableColumn>& columns, const Json& items) {
  if (items.empty()) {
    return;
  }
  const bool coloured = output_has_colour();
  Rows rows(items.size() + 1);
  std::string sides;
  for (const TableColumn& column : columns) {
    sides += column.kind == TableColumn::Kind::number ? '>' : '<';
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string cell = row == 0
                                   ? std::string{column.title}
                                   : printable(column.cell(items[row - 1]), limits::text_bytes);
      rows[row].push_back(coloured && column.kind == TableColumn::Kind::state ? in_colour(cell)
                                                                              : cell);
    }
  }
  constexpr std::size_t indent = 2;
  for (const std::string& line : aligned(rows, sides)) {
    write_line(line.substr(indent));
  }
}

std::string cell_text(const Json& value) {
  if (value.is_string()) {
    return value.get_ref<const std::string&>().empty() ? "-" : value.get<std::string>();
  }
  if (value.is_array()) {
    std::vector<std::string> parts;
    std::ranges::transform(value, std::back_inserter(parts), cell_text);
    return parts.empty() ? "-" : fmt::to_string(fmt::join(parts, ","));
  }
  return value.is_null() ? "-" : value.dump();
}

std::string rate_text(const Json& bits_per_second) {
  if (bits_per_second.is_null()) {
    return "-";
  }
  // Three digits are more than a reading is good for.
  const double rate = std::stod(fmt::format("{:.3g}", bits_per_second.get<double>()));
  return (rate < 0 ? "-" : "") + to_text(BitsPerSecond{std::llround(std::abs(rate))});
}

std::string part_text(const Json& fraction) {
  return fraction.is_null() ? "-" : fmt::format("{:.0f}%", 100 * fraction.get<double>());
}

std::string age_text(const Json& time) {
  using namespace std::chrono;
  if (time.is_null()) {
    return "-";
  }
  const auto age = std::max(system_clock::now() - parse_time(time.get<std::string>(), {}), 0ns);
  if (age >= days{2}) {
    return fmt::format("{}d", floor<days>(age).count());
  }
  return duration_text(age >= 10min ? Duration{floor<minutes>(age)} : floor<seconds>(age));
}

std::string resource_text(const std::string& resource, const Json& amount) {
  if (amount.is_null()) {
    return "-";
  }
  const double units = amount.get<double>() * static_cast<double>(units_in_one(resource));
  return amount_text(resource, Sum{std::round(units)});
}

std::string job_text(const Json& item) {
  const std::string run = item.value("run", "");
  return item.value("job", "") + (run.empty() ? "" : '/' + run);
}

PublishedDecision decision_in(const Json& json) {
  return decode_decision(json.dump(), Format::json);
}

std::string decision_summary(const Decision& decision) {
  const auto* reject = std::get_if<Reject>(&decision.payload);
  const JobKey* job = reject != nullptr ? &reject->job : debug::job_of(decision);
  std::vector<std::string> parts{
      job != nullptr ? job_text({{"job", job->name}, {"run", job->run}}) : "",
      debug::decision_text(decision) + (reject != nullptr ? " of " + reject->origin : ""),
      reject != nullptr ? reject->field : "", debug::message_of(decision)};
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, ": "));
}

}  // namespace weir
