#include "cli/explain.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "cli/open_journal.hpp"
#include "connectors/file/output.hpp"
#include "debug/explain.hpp"

namespace weir {
namespace {

std::optional<DecisionId> as_decision(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, '-');
  DecisionId id;
  const bool numbers =
      absl::SimpleAtoi(parts.first, &id.tick) && absl::SimpleAtoi(parts.second, &id.index);
  return numbers && to_text(id) == text ? std::optional{id} : std::nullopt;
}

}  // namespace

int explain(const ExplainOptions& options) {
  if (!options.subject && !options.job) {
    throw InputError("explain what? Give a job's name, or a decision's id such as 17-0");
  }
  const debug::Range range = range_of(options.source);
  const std::optional<DecisionId> id =
      options.subject ? as_decision(*options.subject) : std::nullopt;
  if (id && (options.run || options.task || range.until)) {
    throw InputError("--run, --task and --until go with a job; for a job of that name, use --job");
  }
  const auto journal = open_journal(options.source, options.config);
  const debug::Explanation explanation =
      id ? debug::explain_decision(*journal, *id)
         : debug::explain_job(*journal,
                              {options.job ? *options.job : *options.subject, options.run},
                              options.task, range.until);
  write_line(options.json ? explanation_json(explanation, options.places)
                          : explanation_text(explanation, options.places));
  flush_output();
  return 0;
}

}  // namespace weir
