// `weir explain`: why a decision was made, or why a job is where it is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/journal_options.hpp"
#include "cli/remote_options.hpp"

namespace weir {

struct ExplainOptions {
  std::optional<std::string> subject;  // A decision's id, or else a job's name.
  std::optional<std::string> job;
  std::optional<std::string> run;
  std::optional<std::int32_t> task;
  std::optional<std::string> config;
  JournalOptions source;
  RemoteOptions remote;  // Without a journal.
  std::size_t places = 5;
  bool json = false;
};

int explain(const ExplainOptions& options);

}  // namespace weir
