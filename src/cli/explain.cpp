#include "cli/explain.hpp"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "cli/open_journal.hpp"
#include "cli/terminal.hpp"
#include "connectors/file/output.hpp"
#include "debug/explain.hpp"

namespace weir {
namespace {

void ask_server(const ExplainOptions& options, const std::optional<DecisionId>& id) {
  RemoteOptions where = options.remote;
  where.shard = options.source.shard;
  http::Pairs parameters{{"format", options.json ? "json" : "text"},
                         {"places", std::to_string(options.places)}};
  if (options.run) {
    parameters.emplace_back("run", *options.run);
  }
  if (options.task) {
    parameters.emplace_back("task", std::to_string(*options.task));
  }
  const std::string name = options.job ? *options.job : options.subject.value_or("");
  const std::string text = Remote{where}.get_text(
      item_path(id ? "decisions" : "jobs", name) + "/explanation", std::move(parameters));
  if (options.json) {
    print_json(Json::parse(text));
    return;
  }
  for (const auto line : absl::StrSplit(absl::StripSuffix(text, "\n"), '\n')) {
    print_line({line.data(), line.size()});
  }
}

}  // namespace

int explain(const ExplainOptions& options) {
  if (!options.subject && !options.job) {
    throw InputError("explain what? Give a job's name, or a decision's id such as 17-0");
  }
  const debug::Range range = range_of(options.source);
  const std::optional<DecisionId> id =
      options.subject ? debug::decision_id_in(*options.subject) : std::nullopt;
  if (id && (options.run || options.task || range.until)) {
    throw InputError("--run, --task and --until go with a job; for a job of that name, use --job");
  }
  if (!options.config && !options.source.file && !range.until) {
    ask_server(options, id);
    flush_output();
    return 0;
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
