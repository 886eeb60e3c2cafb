#include "connectors/file/decision_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "codec/journal_codec.hpp"

namespace weir {
namespace {

File open_or_create(const std::filesystem::path& path) {
  File file{path, O_RDWR | O_CREAT};
  file.sync_directory();
  return file;
}

std::string receipt_for(std::int64_t position) {
  return fmt::format("{:020}\n", position);
}

}  // namespace

DecisionFile::DecisionFile(const std::filesystem::path& directory)
    : file_(open_or_create(directory / "decisions.jsonl")),
      receipt_(open_or_create(directory / ".delivered")) {}

std::int64_t DecisionFile::end() {
  if (!file_.in_place()) {
    file_ = open_or_create(file_.path());
  }
  return file_.size();
}

void DecisionFile::deliver(const Commit& commit, std::int64_t position) {
  if (!commit.decisions.empty()) {
    write(file_.size(), commit, position);
  }
}

void DecisionFile::recover(const Commit& commit, std::int64_t position) {
  const std::int64_t size = end();
  const std::int64_t expected = commit.decisions_offset + std::ssize(commit.decisions);
  if (size > expected) {
    throw JournalError(fmt::format(
        "{} has {} bytes, but the journal knows of only {}: the journal has lost its end, or "
        "something else wrote to this file. Put the whole journal back; or move this file "
        "away and delete .delivered, and Weir decides again whatever its last {} bytes held",
        file_.path().string(), size, expected, size - expected));
  }
  const std::string receipt = receipt_for(position);
  const std::string delivered = receipt_.read(0, std::ssize(receipt));
  if (delivered > receipt) {
    throw JournalError(fmt::format(
        "{} shows that decisions went out which the journal does not know of: the journal has lost "
        "its end, or is an older copy. Put the whole journal back; or delete this file, and Weir "
        "decides the input since then a second time",
        receipt_.path().string()));
  }
  if (!commit.decisions.empty() && delivered < receipt) {
    // Over what a crash left of them, which after a power cut may be zeros.
    write(std::min(size, commit.decisions_offset), commit, position);
  }
  receipt_.write(0, receipt);
}

void DecisionFile::write(std::int64_t offset, const Commit& commit, std::int64_t position) {
  file_.write(offset, commit.decisions);
  file_.sync();
  receipt_.write(0, receipt_for(position));
}

}  // namespace weir
