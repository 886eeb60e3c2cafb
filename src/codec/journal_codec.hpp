// Journal entries and snapshots to and from checksummed chunks, each small enough to be one record.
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
  std::int64_t base = 0;  // As in its ItemLabel.
  std::string shard;
  bool lead_in = false;  // In a recording: it lies before the range that was asked for.
  std::string owner;     // The URL of the process that decided it, if it served HTTP.
};

/// A damaged, missing or misplaced chunk, or a newer format. The message names which.
class JournalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Unlike damage, this is never worked round: a newer Weir can read it.
class NewerFormat : public JournalError {
 public:
  using JournalError::JournalError;
};

enum class ItemKind : std::uint8_t { entry, snapshot };

/// What every chunk of one item says of it.
struct ItemLabel {
  ItemKind kind = ItemKind::entry;
  std::uint64_t tick = 0;  // A snapshot is of the state after this tick.
  /// Where a restore that is to include this item starts: the position of the latest snapshot,
  /// which may be this item itself, or 0 while there has been none.
  std::int64_t base = 0;
  std::uint32_t chunks = 0;

  bool operator==(const ItemLabel&) const = default;
};

struct JournalItem {
  ItemLabel label;
  std::string payload;
};

/// No record is longer than `chunk_bytes`, if that is 64 or more. It counts the chunks itself.
std::vector<std::string> split_item(JournalItem item,
                                    std::size_t chunk_bytes = journal_chunk_bytes);

/// Of any one chunk, unverified. Throws JournalError.
ItemLabel label_of(std::string_view record);

/// Puts items together from the journal's records, taken in order.
class JournalReader {
 public:
  /// Returns the item that this record completes, if it completes one. Throws JournalError.
  std::optional<JournalItem> read(std::string_view record);

  /// Whether the records so far end in the middle of an item.
  [[nodiscard]] bool incomplete() const { return next_chunk_ != 0; }

 private:
  JournalItem item_;
  std::uint32_t next_chunk_ = 0;
  std::uint64_t checksum_ = 0;  // Of the last chunk, which seeds that of the next.
};

std::vector<std::string> encode_journal_entry(const JournalEntry& entry,
                                              std::size_t chunk_bytes = journal_chunk_bytes);
/// Throws JournalError.
JournalEntry decode_journal_entry(const JournalItem& item);

/// Whether the journal would hold the two alike.
bool same_effect(const Effect& one, const Effect& other);
/// One printable line, with the names of journal.proto.
std::string effect_text(const Effect& effect);
/// With the names of policy.proto.
std::string policy_json(const Policy& policy);

}  // namespace weir
