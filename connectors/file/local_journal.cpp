#include "connectors/file/local_journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "runtime/log.hpp"

namespace weir {
namespace {

constexpr Duration standby_wait = std::chrono::milliseconds{50};
constexpr std::int64_t copy_bytes = std::int64_t{1024} * 1024;

/// The file appears whole, and only once, even if two processes start together.
std::filesystem::path created(const std::filesystem::path& path) {
  if (std::filesystem::exists(path)) {
    return path;
  }
  const FileHeader header = FileHeader::make();
  const File draft{fmt::format("{}.{:x}.part", path.string(), header.identity),
                   O_WRONLY | O_CREAT | O_EXCL};
  draft.write(0, header.encode());
  draft.sync();
  std::error_code error;
  std::filesystem::create_hard_link(draft.path(), path, error);
  std::filesystem::remove(draft.path());
  if (error && error != std::errc::file_exists) {
    throw std::system_error(error, path.string() + ": cannot create");
  }
  draft.sync_directory();
  return path;
}

/// Room may come back. After any other failure, what the disk holds is not known.
template <typename Write>
void unless_full(Write write) {
  try {
    write();
  } catch (const std::system_error& error) {
    const int code = error.code().value();
    if (code == ENOSPC || code == EDQUOT) {
      throw CommitFailed(error.what());
    }
    throw;
  }
}

}  // namespace

LocalJournal::LocalJournal(const std::filesystem::path& path, Clock& clock)
    : path_(path), clock_(clock), reader_(created(path)) {
  if (frames().header().sealed_end != 0) {
    throw InputError(path.string() + ": is a recording, which can be replayed but not continued");
  }
}

std::optional<JournalRecord> LocalJournal::read() {
  const std::int64_t before = reader_.position();
  std::optional<JournalRecord> record = reader_.read();
  if (reader_.position() == before) {
    clock_.sleep(standby_wait);
  }
  return record;
}

Commit LocalJournal::last_commit() const {
  const std::optional<Frame> frame = frames().last_commit(frames().header().first, end_);
  if (!frame) {
    return {};
  }
  std::optional<Commit> content = frames().commit(*frame);
  if (!content) {
    throw JournalError(fmt::format("{}: the last commit is damaged; put the file back from a copy",
                                   describe(frame->position)));
  }
  return std::move(*content);
}

std::int64_t LocalJournal::claim() {
  end_ = reader_.extent().end;
  unless_full([&] {
    Owned& owned = owned_.emplace(Owned{File{path_, O_WRONLY}, DecisionFile{path_.parent_path()}});
    // The last owner may have died between its write and its sync.
    owned.journal.sync();
    owned.decisions.recover(last_commit(), end_);
    if (const std::int64_t torn = frames().limit() - end_; torn > 0) {
      log(Severity::warning,
          fmt::format("cutting off a torn last write of {} bytes at {}", torn, describe(end_)));
      owned.journal.truncate(frames().offset_of(end_));
      owned.journal.sync();
    }
  });
  return end_;
}

void LocalJournal::begin() {
  open_frames_ = std::string{};
  open_commit_ = {.start = end_};
}

void LocalJournal::add_frame(FrameKind kind, std::string_view payload) {
  open_frames_ += encode_frame(frames().header(), end_ + std::ssize(open_frames_), kind, payload);
}

void LocalJournal::append(std::string_view chunk) {
  add_frame(FrameKind::chunk, chunk);
}

void LocalJournal::publish(std::string_view /*key*/, std::string_view decision) {
  open_commit_.decisions += decision;
  open_commit_.decisions += '\n';
}

std::int64_t LocalJournal::commit(const std::vector<InputPosition>& /*positions*/) {
  Owned& owned = owned_.value();
  if (!owned.journal.in_place() || owned.journal.size() != frames().offset_of(end_)) {
    reader_.extent();  // Names the cause, where the file is gone or shorter.
    throw JournalError(fmt::format(
        "{}: something else has changed the journal while Weir ran; stop that, and start again",
        path_.string()));
  }
  unless_full([&] {
    open_commit_.decisions_offset = owned.decisions.end();
    add_frame(FrameKind::commit, open_commit_.encode());
    owned.journal.write(frames().offset_of(end_), open_frames_);
    owned.journal.sync();
    end_ += std::ssize(open_frames_);
    owned.decisions.deliver(open_commit_, end_);
  });
  return end_;
}

void LocalJournal::copy_from(std::int64_t before, const std::filesystem::path& to) const {
  const File copy{to, O_WRONLY | O_CREAT | O_TRUNC};
  std::filesystem::permissions(to, std::filesystem::status(path_).permissions());
  copy.write(0, FileHeader{frames().header().identity, before}.encode());
  for (std::int64_t position = before; position < end_; position += copy_bytes) {
    copy.write(
        FileHeader::bytes + position - before,
        frames().file().read(frames().offset_of(position), std::min(copy_bytes, end_ - position)));
  }
  copy.sync();
}

void LocalJournal::trim(std::int64_t before) {
  if (before - frames().header().first < end_ - before) {
    return;
  }
  const std::filesystem::path draft = path_.string() + ".part";
  try {
    copy_from(before, draft);
    std::filesystem::rename(draft, path_);
  } catch (const std::system_error& error) {
    log(Severity::warning, fmt::format("the journal was not trimmed: {}", error.what()));
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    return;
  }
  File& journal = owned_.value().journal;
  journal = File{path_, O_WRONLY};
  journal.sync_directory();
  reader_.extent();
}

}  // namespace weir
