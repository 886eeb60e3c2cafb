#include "codec/journal_codec.hpp"

#include <fmt/format.h>
#include <google/protobuf/arena.h>
#include <google/protobuf/util/json_util.h>
#include <xxhash.h>

#include <utility>

#include "codec/journal_message.hpp"
#include "codec/record.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

/// The most that a chunk's other fields, and the tag and length of its data, can take.
constexpr std::size_t chunk_header_bytes = 56;

std::uint64_t first_seed(const ItemLabel& label) {
  constexpr std::uint64_t spread = 0x9E37'79B9'7F4A'7C15;
  const std::uint64_t place =
      (2 * static_cast<std::uint64_t>(label.base)) + (label.kind == ItemKind::snapshot ? 1 : 0);
  return label.tick + (std::uint64_t{label.chunks} << 32U) + (place * spread);
}

ItemLabel label_in(const v1::JournalChunk& chunk) {
  return {chunk.snapshot() ? ItemKind::snapshot : ItemKind::entry, chunk.tick(), chunk.base(),
          chunk.count()};
}

std::string name_of(const ItemLabel& label) {
  return fmt::format("{}tick {}", label.kind == ItemKind::snapshot ? "snapshot of " : "",
                     label.tick);
}

std::uint64_t checksum_of(std::string_view data, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data.data(), data.size(), seed);
}

std::string serialize_entry(const JournalEntry& entry) {
  std::optional<std::string> payload = store_entry(entry);
  if (!payload) {
    throw JournalError{fmt::format(
        "tick {} is over 2 GiB, which one journal entry cannot hold; lower engine.events_per_tick",
        entry.tick.number)};
  }
  return *std::move(payload);
}

Stored::Effect stored_effect(const Effect& effect) {
  Stored::Effect stored;
  Peers none;
  store_effect(effect, none, stored);
  return stored;
}

v1::JournalChunk parse_chunk(std::string_view record) {
  v1::JournalChunk chunk;
  if (!parse_protobuf(record, chunk) || chunk.format_version() == 0) {
    throw JournalError{"a record of the journal is damaged, or was not written by Weir"};
  }
  if (chunk.format_version() > journal_format_version) {
    throw NewerFormat{fmt::format(
        "the journal has format {}, but Weir {} reads only up to format {}; run a newer Weir",
        chunk.format_version(), WEIR_VERSION, journal_format_version)};
  }
  return chunk;
}

}  // namespace

std::vector<std::string> split_item(JournalItem item, std::size_t chunk_bytes) {
  auto& [label, payload] = item;
  const std::size_t step = std::max(chunk_bytes, chunk_header_bytes + 1) - chunk_header_bytes;
  label.chunks =
      static_cast<std::uint32_t>(payload.empty() ? 1 : ((payload.size() - 1) / step) + 1);

  v1::JournalChunk chunk;
  chunk.set_format_version(journal_format_version);
  chunk.set_tick(label.tick);
  chunk.set_count(label.chunks);
  chunk.set_snapshot(label.kind == ItemKind::snapshot);
  chunk.set_base(label.base);
  chunk.set_checksum(first_seed(label));
  std::vector<std::string> records;
  records.reserve(label.chunks);
  for (std::uint32_t index = 0; index < label.chunks; ++index) {
    chunk.set_index(index);
    chunk.mutable_data()->assign(payload, index * step, step);
    chunk.set_checksum(checksum_of(chunk.data(), chunk.checksum()));
    records.push_back(chunk.SerializeAsString());
  }
  return records;
}

ItemLabel label_of(std::string_view record) {
  return label_in(parse_chunk(record));
}

std::optional<JournalItem> JournalReader::read(std::string_view record) {
  const v1::JournalChunk chunk = parse_chunk(record);
  const ItemLabel label = label_in(chunk);
  if (!incomplete()) {
    item_ = {label};
    checksum_ = first_seed(label);
  }
  if (label.tick != item_.label.tick || chunk.index() != next_chunk_) {
    throw JournalError{fmt::format(
        "a chunk of the journal is missing or misplaced: found chunk {} of {}, expected "
        "chunk {} of {}",
        chunk.index(), name_of(label), next_chunk_, name_of(item_.label))};
  }
  if (label != item_.label || chunk.checksum() != checksum_of(chunk.data(), checksum_)) {
    throw JournalError{fmt::format("chunk {} of the journal's {} is damaged: wrong checksum",
                                   chunk.index(), name_of(item_.label))};
  }
  checksum_ = chunk.checksum();
  item_.payload += chunk.data();
  if (++next_chunk_ < label.chunks) {
    return std::nullopt;
  }
  next_chunk_ = 0;
  return std::exchange(item_, {});
}

std::vector<std::string> encode_journal_entry(const JournalEntry& entry, std::size_t chunk_bytes) {
  return split_item({{ItemKind::entry, entry.tick.number, entry.base}, serialize_entry(entry)},
                    chunk_bytes);
}

JournalEntry decode_journal_entry(const JournalItem& item) {
  const std::uint64_t tick = item.label.tick;
  google::protobuf::Arena arena;
  Stored& stored = *google::protobuf::Arena::CreateMessage<Stored>(&arena);
  if (item.label.kind != ItemKind::entry || !parse_protobuf(item.payload, stored) ||
      stored.tick() != tick) {
    throw JournalError{fmt::format("the journal's chunks of tick {} do not hold its entry", tick)};
  }
  try {
    JournalEntry entry = load_entry(stored);
    entry.base = item.label.base;
    return entry;
  } catch (const BadField& bad) {
    throw JournalError{fmt::format("in the journal's tick {}, written by Weir {}, {} {}", tick,
                                   in_quotes(stored.engine_version()), bad.path(), bad.what())};
  }
}

bool same_effect(const Effect& one, const Effect& other) {
  return stored_effect(one).SerializeAsString() == stored_effect(other).SerializeAsString();
}

std::string effect_text(const Effect& effect) {
  return stored_effect(effect).ShortDebugString();
}

std::string policy_json(const Policy& policy) {
  v1::Policy stored;
  store_policy(policy, stored);
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  return google::protobuf::util::MessageToJsonString(stored, &json, options).ok() ? json : "null";
}

}  // namespace weir
