// The flags by which a command names a journal, and a stretch of it.
#pragma once

#include <optional>
#include <string>

namespace weir {

struct JournalOptions {
  std::optional<std::string> file;  // A recording, in place of the configured shard's journal.
  std::optional<std::string> shard;
  std::optional<std::string> from;
  std::optional<std::string> until;
};

}  // namespace weir
