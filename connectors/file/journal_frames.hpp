// The layout of a journal file: a header, and then frames. docs/standalone.md has it as a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/file/file.hpp"

namespace weir {

inline constexpr std::uint64_t journal_file_version = 1;

/// A position counts the bytes of frames since the journal began, so a trim changes none.
struct FileHeader {
  static constexpr std::int64_t bytes = 56;

  /// Random. It tells one journal from another, and keeps text within a chunk from passing for a
  /// frame.
  std::uint64_t identity = 0;
  std::int64_t first = 0;
  std::int64_t sealed_end = 0;  // Of a recording, which never grows; otherwise 0.

  static FileHeader make();
  [[nodiscard]] std::string encode() const;
};

/// Whether it is a regular file that begins as a journal does.
bool is_journal_file(const std::filesystem::path& path);

/// A transaction is its chunks and then one commit.
enum class FrameKind : char { chunk = 'c', commit = 'e' };

struct Frame {
  static constexpr std::int64_t header_bytes = 32;

  FrameKind kind = FrameKind::chunk;
  std::int64_t position = 0;
  std::int64_t end = 0;
  std::uint64_t checksum = 0;  // Of the payload.
};

/// The payload of a commit.
struct Commit {
  std::int64_t start = 0;             // Of its transaction.
  std::int64_t decisions_offset = 0;  // The size of the file of decisions before these.
  std::string decisions;

  [[nodiscard]] std::string encode() const;
};

std::string encode_frame(const FileHeader& header, std::int64_t position, FrameKind kind,
                         std::string_view payload);

/// Finds the frames of one open file. A frame is known by its header, whatever lies before it.
class Frames {
 public:
  /// Throws InputError for what is no journal, and JournalError for a damaged or newer header.
  explicit Frames(File file);

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const FileHeader& header() const { return header_; }
  [[nodiscard]] std::int64_t offset_of(std::int64_t position) const {
    return position - header_.first + FileHeader::bytes;
  }
  /// The position at the end of the file.
  [[nodiscard]] std::int64_t limit() const {
    return file_.size() - FileHeader::bytes + header_.first;
  }

  // Each of these finds only frames that end no later than `end`.
  [[nodiscard]] std::optional<Frame> at(std::int64_t position, std::int64_t end) const;
  /// The position of the first frame from here on, or else `end`.
  [[nodiscard]] std::int64_t next_from(std::int64_t position, std::int64_t end) const;
  [[nodiscard]] std::optional<Frame> last_commit(std::int64_t from, std::int64_t end) const;

  /// Unverified.
  [[nodiscard]] std::string payload(const Frame& frame) const;
  /// None if it is damaged.
  [[nodiscard]] std::optional<Commit> commit(const Frame& frame) const;
  /// Past the last transaction that was written whole. `known` is an earlier result, or `first`.
  [[nodiscard]] std::int64_t committed_end(std::int64_t known) const;

 private:
  [[nodiscard]] bool whole(const Frame& commit_frame) const;

  File file_;
  FileHeader header_;
};

}  // namespace weir
