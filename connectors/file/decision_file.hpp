// Gets each decision of a standalone Weir into decisions.jsonl exactly once.
#pragma once

#include <cstdint>
#include <filesystem>

#include "connectors/file/journal_frames.hpp"

namespace weir {

/// A commit holds its decisions and where in the file they go, and they are on the disk before the
/// next commit begins. So only those of the last commit can be missing after a crash.
class DecisionFile {
 public:
  explicit DecisionFile(const std::filesystem::path& directory);

  /// Where the next decisions go. The file may have been moved away or emptied.
  std::int64_t end();
  /// `position` is the end of the commit in the journal.
  void deliver(const Commit& commit, std::int64_t position);
  /// For the last commit, after a start. Throws JournalError if the file goes further than that.
  void recover(const Commit& commit, std::int64_t position);

 private:
  void write(std::int64_t offset, const Commit& commit, std::int64_t position);

  File file_;
  /// Holds the position of the last commit that was delivered. Without it, a file that was moved
  /// away after a delivery would look like one that a crash had left short.
  File receipt_;
};

}  // namespace weir
