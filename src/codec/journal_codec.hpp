// Journal entries to and from checksummed chunks, each small enough to be one Kafka record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/tick.hpp"

namespace weir {

inline constexpr std::uint32_t journal_format_version = 1;
inline constexpr std::size_t journal_chunk_bytes = std::size_t{512} * 1024;

struct InputPosition {
  std::string topic;
  std::int32_t partition = 0;
  std::int64_t next_offset = 0;

  auto operator<=>(const InputPosition&) const = default;
};

struct JournalEntry {
  Tick tick;  // Without the events that were rejected.
  std::vector<Effect> effects;
  std::vector<InputPosition> positions;  // Of every partition that has been read from so far.
  std::string engine_version;
};

/// A damaged, missing or misplaced chunk, or a newer format. The message names which.
class JournalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// No record is longer than `chunk_bytes`, if that is 64 or more.
std::vector<std::string> encode_journal_entry(const JournalEntry& entry,
                                              std::size_t chunk_bytes = journal_chunk_bytes);

/// Puts entries together from the journal's records, taken in order.
class JournalReader {
 public:
  /// Returns the entry that this record completes, if it completes one. Throws JournalError.
  std::optional<JournalEntry> read(std::string_view record);

  /// Whether the records so far end in the middle of an entry.
  [[nodiscard]] bool incomplete() const { return next_chunk_ != 0; }

 private:
  std::string payload_;
  std::uint64_t tick_ = 0;
  std::uint32_t next_chunk_ = 0;
  std::uint32_t chunks_ = 0;
  std::uint64_t checksum_ = 0;  // Of the last chunk, which seeds that of the next.
};

}  // namespace weir
