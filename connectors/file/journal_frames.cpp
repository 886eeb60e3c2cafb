#include "connectors/file/journal_frames.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <climits>
#include <fstream>
#include <random>
#include <utility>

#include "codec/config.hpp"
#include "codec/journal_codec.hpp"

namespace weir {
namespace {

constexpr std::string_view file_mark = "weir journal\r\n\x1a\n";
constexpr std::string_view frame_mark =
    "\xF7"
    "frame:";
constexpr std::size_t word_bytes = 8;
constexpr std::int64_t search_bytes = std::int64_t{64} * 1024;
/// Far from overflow when a file's size is added.
constexpr std::uint64_t largest_position = std::uint64_t{1} << 62U;

template <typename Number>
void put_word(std::string& bytes, Number number) {
  for (std::size_t index = 0; index < word_bytes; ++index) {
    bytes += static_cast<char>(static_cast<std::uint64_t>(number) >> (CHAR_BIT * index));
  }
}

std::uint64_t word_at(std::string_view bytes, std::size_t word) {
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < word_bytes; ++index) {
    const auto byte = static_cast<unsigned char>(bytes.at((word * word_bytes) + index));
    number |= std::uint64_t{byte} << (CHAR_BIT * index);
  }
  return number;
}

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

/// Whether the last word is the hash of the others.
bool is_sealed(std::string_view bytes, std::uint64_t seed) {
  const std::size_t sealed = bytes.size() - word_bytes;
  return word_at(bytes.substr(sealed), 0) == hash_of(bytes.substr(0, sealed), seed);
}

std::uint64_t seed_at(const FileHeader& header, std::int64_t position) {
  return header.identity + static_cast<std::uint64_t>(position);
}

FileHeader read_header(const File& file) {
  const std::string name = file.path().string();
  const std::string bytes = file.read(0, FileHeader::bytes);
  if (!bytes.starts_with(file_mark)) {
    throw InputError(fmt::format("{}: is {}a journal file of Weir", name,
                                 bytes.empty() ? "empty, and so not " : "not "));
  }
  const std::string_view words = std::string_view{bytes}.substr(file_mark.size());
  if (words.size() >= word_bytes && word_at(words, 0) > journal_file_version) {
    throw NewerFormat(fmt::format(
        "{}: the file has format {}, but Weir {} reads only up to format {}; run a newer Weir",
        name, word_at(words, 0), WEIR_VERSION, journal_file_version));
  }
  if (std::ssize(bytes) < FileHeader::bytes || !is_sealed(bytes, 0) ||
      std::max(word_at(words, 2), word_at(words, 3)) > largest_position) {
    throw JournalError(name + ": its header is damaged; put the file back from a copy");
  }
  return {word_at(words, 1), static_cast<std::int64_t>(word_at(words, 2)),
          static_cast<std::int64_t>(word_at(words, 3))};
}

}  // namespace

bool is_journal_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  std::string mark(file_mark.size(), '\0');
  return std::filesystem::is_regular_file(path, unreadable) &&
         std::ifstream{path}.read(mark.data(), std::ssize(mark)) && mark == file_mark;
}

FileHeader FileHeader::make() {
  std::random_device device;
  return {.identity = std::uniform_int_distribution<std::uint64_t>{}(device)};
}

std::string FileHeader::encode() const {
  std::string text{file_mark};
  put_word(text, journal_file_version);
  put_word(text, identity);
  put_word(text, first);
  put_word(text, sealed_end);
  put_word(text, hash_of(text));
  return text;
}

std::string Commit::encode() const {
  std::string bytes;
  put_word(bytes, start);
  put_word(bytes, decisions_offset);
  return bytes + decisions;
}

std::string encode_frame(const FileHeader& header, std::int64_t position, FrameKind kind,
                         std::string_view payload) {
  std::string bytes{frame_mark};
  bytes += static_cast<char>(kind);
  put_word(bytes, payload.size());
  put_word(bytes, hash_of(payload));
  put_word(bytes, hash_of(bytes, seed_at(header, position)));
  bytes += payload;
  return bytes;
}

Frames::Frames(File file) : file_(std::move(file)), header_(read_header(file_)) {}

std::optional<Frame> Frames::at(std::int64_t position, std::int64_t end) const {
  const std::int64_t room = end - position - Frame::header_bytes;
  const std::string bytes = file_.read(offset_of(position), Frame::header_bytes);
  if (room < 0 || std::ssize(bytes) < Frame::header_bytes ||
      !is_sealed(bytes, seed_at(header_, position)) || std::cmp_greater(word_at(bytes, 1), room)) {
    return std::nullopt;
  }
  const bool commits = bytes[frame_mark.size()] == static_cast<char>(FrameKind::commit);
  return Frame{commits ? FrameKind::commit : FrameKind::chunk, position,
               position + Frame::header_bytes + static_cast<std::int64_t>(word_at(bytes, 1)),
               word_at(bytes, 2)};
}

std::int64_t Frames::next_from(std::int64_t position, std::int64_t end) const {
  for (; position < end; position += search_bytes) {
    const std::string block = file_.read(offset_of(position), search_bytes + Frame::header_bytes);
    for (auto found = block.find(frame_mark); found != std::string::npos;
         found = block.find(frame_mark, found + 1)) {
      if (const auto frame = at(position + static_cast<std::int64_t>(found), end)) {
        return frame->position;
      }
    }
  }
  return end;
}

std::optional<Frame> Frames::last_commit(std::int64_t from, std::int64_t end) const {
  for (std::int64_t stop = end; stop > from; stop -= search_bytes) {
    const std::int64_t start = std::max(from, stop - search_bytes);
    std::string block = file_.read(offset_of(start), stop - start + Frame::header_bytes);
    for (auto found = block.rfind(frame_mark); found != std::string::npos;
         found = block.rfind(frame_mark)) {
      const auto frame = at(start + static_cast<std::int64_t>(found), end);
      if (frame && frame->kind == FrameKind::commit) {
        return frame;
      }
      block.resize(found);
    }
  }
  return std::nullopt;
}

std::string Frames::payload(const Frame& frame) const {
  const std::int64_t start = frame.position + Frame::header_bytes;
  return file_.read(offset_of(start), frame.end - start);
}

std::optional<Commit> Frames::commit(const Frame& frame) const {
  const std::string bytes = payload(frame);
  if (hash_of(bytes) != frame.checksum || bytes.size() < 2 * word_bytes ||
      std::cmp_greater(word_at(bytes, 0), frame.position) || word_at(bytes, 1) > largest_position) {
    return std::nullopt;
  }
  return Commit{static_cast<std::int64_t>(word_at(bytes, 0)),
                static_cast<std::int64_t>(word_at(bytes, 1)), bytes.substr(2 * word_bytes)};
}

bool Frames::whole(const Frame& commit_frame) const {
  const std::optional<Commit> content = commit(commit_frame);
  if (!content || content->start < header_.first) {
    return false;
  }
  for (std::int64_t position = content->start; position < commit_frame.position;) {
    const std::optional<Frame> frame = at(position, commit_frame.position);
    if (!frame || hash_of(payload(*frame)) != frame->checksum) {
      return false;
    }
    position = frame->end;
  }
  return true;
}

/// A disk may store the blocks of one write in any order, so a commit at the very end proves
/// nothing about its chunks. Any earlier one does: it was on the disk before more was written.
std::int64_t Frames::committed_end(std::int64_t known) const {
  const std::int64_t end = limit();
  std::optional<Frame> last = last_commit(known, end);
  if (last && last->end == end && !whole(*last)) {
    last = last_commit(known, last->position);
  }
  return last ? last->end : known;
}

}  // namespace weir
