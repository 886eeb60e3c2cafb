// `weir record`: saves a stretch of a journal to a file.
#pragma once

#include <optional>
#include <string>

#include "cli/journal_options.hpp"

namespace weir {

struct RecordOptions {
  std::string output;
  std::optional<std::string> config;
  JournalOptions source;
};

int record(const RecordOptions& options);

}  // namespace weir
