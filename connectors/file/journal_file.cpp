#include "connectors/file/journal_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace weir {
namespace {

Frames open_frames(const std::filesystem::path& path) {
  try {
    return Frames{File{path, O_RDONLY}};
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

/// The rename at the end must not hit a device, a pipe, a live journal or a user's other file.
std::filesystem::path replaceable(std::filesystem::path path) {
  if (path == "-" || (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))) {
    throw InputError(path.string() + ": a recording can only be written to a regular file");
  }
  if (std::filesystem::exists(path) && !std::filesystem::is_empty(path) &&
      (!is_journal_file(path) || open_frames(path).header().sealed_end == 0)) {
    throw InputError(path.string() + ": exists and is no recording, so it is not replaced");
  }
  return std::filesystem::is_symlink(path) ? std::filesystem::weakly_canonical(path)
                                           : std::move(path);
}

}  // namespace

std::filesystem::path standalone_journal(const Config& config) {
  return std::filesystem::path{config.standalone.directory.value()} / "journal.weir";
}

JournalFileReader::JournalFileReader(const std::filesystem::path& path)
    : frames_(open_frames(path)),
      end_(std::max(frames_.header().first, frames_.header().sealed_end)),
      position_(frames_.header().first) {
  if (frames_.limit() < end_) {
    throw JournalError(
        fmt::format("{}: the recording is cut short, at {} of its {} bytes; copy it again",
                    path.string(), frames_.file().size(), frames_.offset_of(end_)));
  }
  refresh();
}

/// A trim puts a new file in the place of the old one.
void JournalFileReader::refresh() {
  if (frames_.header().sealed_end != 0) {
    return;
  }
  if (!frames_.file().in_place()) {
    const std::uint64_t identity = frames_.header().identity;
    try {
      frames_ = open_frames(frames_.file().path());
    } catch (const InputError&) {
      vanished("deleted");
    }
    if (frames_.header().identity != identity) {
      vanished("replaced by another");
    }
    end_ = std::max(end_, frames_.header().first);
  }
  if (frames_.limit() < end_) {
    vanished("cut short");
  }
  end_ = frames_.committed_end(end_);
}

void JournalFileReader::vanished(std::string_view how) const {
  throw JournalError(
      fmt::format("{}: the journal was {} while it was in use; put it back from a copy, or begin "
                  "anew in another standalone.directory",
                  frames_.file().path().string(), how));
}

Extent JournalFileReader::extent() {
  refresh();
  return {frames_.header().first, end_};
}

void JournalFileReader::seek(std::int64_t position) {
  const bool within = position > frames_.header().first && position < end_;
  position_ = within ? frames_.next_from(position, end_) : position;
}

std::optional<JournalRecord> JournalFileReader::read() {
  if (position_ >= end_) {
    refresh();
  }
  if (position_ < frames_.header().first) {
    throw JournalError(
        fmt::format("{}: what was to be read next has been trimmed away; start from a later point",
                    frames_.file().path().string()));
  }
  while (position_ < end_) {
    const std::int64_t position = position_;
    const std::optional<Frame> frame = frames_.at(position, end_);
    position_ = frame ? frame->end : frames_.next_from(position, end_);
    if (!frame || frame->kind == FrameKind::chunk) {
      return JournalRecord{position, frame ? frames_.payload(*frame) : ""};
    }
  }
  return std::nullopt;
}

std::string JournalFileReader::describe(std::int64_t position) const {
  const std::string name = frames_.file().path().string();
  return position < frames_.header().first
             ? fmt::format("a part of {} that has been trimmed away", name)
             : fmt::format("{}, byte {}", name, frames_.offset_of(position));
}

JournalFileWriter::JournalFileWriter(std::filesystem::path path)
    : path_(replaceable(std::move(path))),
      draft_(fmt::format("{}.{:x}.part", path_.string(), header_.identity),
             O_WRONLY | O_CREAT | O_EXCL) {}

JournalFileWriter::~JournalFileWriter() {
  std::error_code ignored;
  std::filesystem::remove(draft_.path(), ignored);
}

void JournalFileWriter::append(std::string_view chunk) {
  const std::string frame = encode_frame(header_, end_, FrameKind::chunk, chunk);
  draft_.write(FileHeader::bytes + end_, frame);
  end_ += std::ssize(frame);
}

void JournalFileWriter::finish() {
  header_.sealed_end = end_;
  draft_.write(0, header_.encode());
  draft_.sync();
  std::filesystem::rename(draft_.path(), path_);
}

}  // namespace weir
