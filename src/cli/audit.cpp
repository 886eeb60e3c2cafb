#include "cli/audit.hpp"

#include <fmt/format.h>
#include <utility>
#include "audit/auditor.hpp"
#include "cli/open_journal.hpp"
#include "connectors/file/output.hpp"

namespace weir {

/// Grants are written as they are found, so that a long journal takes no memory.
int audit_journal(const AuditOptions& options) {
  const debug::Range range = range_of(options.source);
  const auto journal = open_journal(options.source, options.config);
  const bool json = options.json || options.format == "json";
  const bool csv = options.format == "csv";
  bool begun = false;
  const auto begin = [&] {
    if (!std::exchange(begun, true) && (json || csv)) {
      write_line(json ? R"({"grants":[)" : audit::grant_csv_header);
    }
  };
  const audit::Verdict verdict = audit::audit(*journal, range, [&](const audit::Grant& grant) {
    const std::string comma = begun ? "," : " ";
    begin();
    if (json || csv) {
      write_line(json ? comma + audit::grant_json(grant) : audit::grant_csv(grant));
    }
  });
  begin();
  if (csv) {
    fmt::print(stderr, "{}\n", audit::verdict_text(verdict));
  } else {
    write_line(json ? "]," + audit::verdict_json(verdict).substr(1) : audit::verdict_text(verdict));
  }
  flush_output();
  return verdict.broken > 0 ? 1 : 0;
}

}  // namespace weir
