// Snapshots to and from the journal's chunks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "codec/image_codec.hpp"
#include "codec/journal_codec.hpp"

namespace weir {

inline constexpr std::uint32_t snapshot_format_version = 1;

/// Where a snapshot lies in its journal.
struct Checkpoint {
  std::uint64_t tick = 0;
  WallTime time;
  std::int64_t position = 0;  // Its first chunk is the first from here on.

  bool operator==(const Checkpoint&) const = default;
};

/// All that a restore needs of the ticks up to and including `tick`.
struct Snapshot {
  // These four are the image's own: decoding fills them in, and encoding does not read them.
  std::uint64_t tick = 0;
  std::uint64_t epoch = 0;
  Moment now;
  Policy policy;

  std::vector<InputPosition> positions;
  std::string engine_version;
  std::int64_t position = 0;        // As in its Checkpoint, and the `base` of its ItemLabel.
  std::vector<Checkpoint> earlier;  // The snapshots that the journal still held, oldest first.
  std::shared_ptr<Image> image;
  std::string owner;  // As in an entry.
};

/// Equal states give equal bytes.
std::vector<std::string> encode_snapshot(const Snapshot& snapshot,
                                         std::size_t chunk_bytes = journal_chunk_bytes);
/// Of the viewed state, in place of `snapshot.image`.
std::vector<std::string> encode_snapshot(const Snapshot& snapshot, const ImageView& view);
/// Throws JournalError.
Snapshot decode_snapshot(const JournalItem& item);

}  // namespace weir
