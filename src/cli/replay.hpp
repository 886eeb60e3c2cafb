// `weir replay`: events from a file through the engine, decisions to standard output.
#pragma once

#include <optional>
#include <string>

#include "cli/engine_options.hpp"
#include "cli/journal_options.hpp"

namespace weir {

struct ReplayOptions {
  std::optional<std::string> file;
  EngineOptions engine;
  bool auto_ack = false;
  std::optional<std::string> record;

  // For a journal.
  bool journal = false;
  JournalOptions source;
  bool verify = false;
  bool events = false;
  bool json = false;
  std::optional<std::string> job;
  std::optional<std::string> run;
  std::optional<std::string> dump;
  std::optional<std::string> what_if;
};

/// Returns the exit status: 1 if any line was rejected.
int replay(const ReplayOptions& options);

}  // namespace weir
