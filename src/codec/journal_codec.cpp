#include "codec/journal_codec.hpp"

#include <fmt/format.h>
#include <google/protobuf/arena.h>
#include <xxhash.h>

#include <utility>

#include "codec/journal_message.hpp"
#include "codec/record.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

/// The most that a chunk's other fields, and the tag and length of its data, can take.
constexpr std::size_t chunk_header_bytes = 48;

std::uint64_t first_seed(std::uint64_t tick, std::uint32_t count) {
  return tick + (std::uint64_t{count} << 32U);
}

std::uint64_t checksum_of(std::string_view data, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data.data(), data.size(), seed);
}

std::string serialize_entry(const JournalEntry& entry) {
  google::protobuf::Arena arena;
  Stored& stored = *google::protobuf::Arena::CreateMessage<Stored>(&arena);
  store_entry(entry, stored);
  // The journal's schema has no maps, so its bytes are the same in every process.
  std::string payload;
  if (!stored.SerializeToString(&payload)) {
    throw JournalError{fmt::format(
        "tick {} is over 2 GiB, which one journal entry cannot hold; lower engine.events_per_tick",
        entry.tick.number)};
  }
  return payload;
}

JournalEntry parse_entry(std::string_view payload, std::uint64_t tick) {
  google::protobuf::Arena arena;
  Stored& stored = *google::protobuf::Arena::CreateMessage<Stored>(&arena);
  if (!parse_protobuf(payload, stored) || stored.tick() != tick) {
    throw JournalError{fmt::format("the journal's chunks of tick {} do not hold its entry", tick)};
  }
  try {
    return load_entry(stored);
  } catch (const BadField& bad) {
    throw JournalError{fmt::format("in the journal's tick {}, written by Weir {}, {} {}", tick,
                                   in_quotes(stored.engine_version()), bad.path(), bad.what())};
  }
}

v1::JournalChunk parse_chunk(std::string_view record) {
  v1::JournalChunk chunk;
  if (!parse_protobuf(record, chunk) || chunk.format_version() == 0) {
    throw JournalError{"a record of the journal is damaged, or was not written by Weir"};
  }
  if (chunk.format_version() > journal_format_version) {
    throw JournalError{fmt::format(
        "the journal has format {}, but Weir {} reads only up to format {}; run a newer Weir",
        chunk.format_version(), WEIR_VERSION, journal_format_version)};
  }
  return chunk;
}

}  // namespace

std::vector<std::string> encode_journal_entry(const JournalEntry& entry, std::size_t chunk_bytes) {
  const std::string payload = serialize_entry(entry);
  const std::size_t step = std::max(chunk_bytes, chunk_header_bytes + 1) - chunk_header_bytes;
  const auto count =
      static_cast<std::uint32_t>(payload.empty() ? 1 : ((payload.size() - 1) / step) + 1);

  v1::JournalChunk chunk;
  chunk.set_format_version(journal_format_version);
  chunk.set_tick(entry.tick.number);
  chunk.set_count(count);
  chunk.set_checksum(first_seed(entry.tick.number, count));
  std::vector<std::string> records;
  records.reserve(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    chunk.set_index(index);
    chunk.set_data(payload.substr(index * step, step));
    chunk.set_checksum(checksum_of(chunk.data(), chunk.checksum()));
    records.push_back(chunk.SerializeAsString());
  }
  return records;
}

std::optional<JournalEntry> JournalReader::read(std::string_view record) {
  const v1::JournalChunk chunk = parse_chunk(record);
  if (incomplete() ? chunk.tick() != tick_ || chunk.index() != next_chunk_ : chunk.index() != 0) {
    throw JournalError{fmt::format(
        "a chunk of the journal is missing or misplaced: found chunk {} of tick {}, expected "
        "chunk {} of tick {}",
        chunk.index(), chunk.tick(), next_chunk_, incomplete() ? tick_ : chunk.tick())};
  }
  if (!incomplete()) {
    tick_ = chunk.tick();
    chunks_ = chunk.count();
    checksum_ = first_seed(tick_, chunks_);
  }
  if (chunk.count() != chunks_ || chunk.checksum() != checksum_of(chunk.data(), checksum_)) {
    throw JournalError{fmt::format("chunk {} of the journal's tick {} is damaged: wrong checksum",
                                   chunk.index(), tick_)};
  }
  checksum_ = chunk.checksum();
  payload_ += chunk.data();
  if (++next_chunk_ < chunks_) {
    return std::nullopt;
  }
  next_chunk_ = 0;
  return parse_entry(std::exchange(payload_, {}), tick_);
}

}  // namespace weir
