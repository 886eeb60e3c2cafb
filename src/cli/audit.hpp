// `weir audit`: a stretch of a journal against the rules, and who got what.
#pragma once

#include <optional>
#include <string>
#include "cli/journal_options.hpp"

namespace weir {

struct AuditOptions {
  std::optional<std::string> config;
  JournalOptions source;
  std::string format = "table";  // Or "csv", or "json".
  bool json = false;
};

int audit_journal(const AuditOptions& options);

}  // namespace weir
