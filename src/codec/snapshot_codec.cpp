#include "codec/snapshot_codec.hpp"

#include <fmt/format.h>

#include "codec/record.hpp"
#include "codec/text.hpp"
#include "core/fleet/image.hpp"
#include "weir/v1/snapshot.pb.h"

namespace weir {
namespace {

Snapshot read_snapshot(const JournalItem& item) {
  v1::Snapshot stored;
  if (item.label.kind != ItemKind::snapshot || !parse_protobuf(item.payload, stored) ||
      stored.format_version() == 0) {
    throw JournalError{"its chunks hold something else"};
  }
  if (stored.format_version() > snapshot_format_version) {
    throw NewerFormat{fmt::format(
        "Weir {} wrote it in snapshot format {}, but Weir {} reads only up to format {}; run a "
        "newer Weir",
        in_quotes(stored.engine_version()), stored.format_version(), WEIR_VERSION,
        snapshot_format_version)};
  }
  const std::shared_ptr<Image> image = decode_image(stored.image());
  if (image->tick != item.label.tick) {
    throw JournalError{fmt::format("it holds the state of tick {}", image->tick)};
  }
  Snapshot snapshot{.tick = image->tick,
                    .epoch = image->epoch,
                    .now = image->now,
                    .policy = image->policy,
                    .engine_version = stored.engine_version(),
                    .position = item.label.base,
                    .image = image,
                    .owner = stored.owner()};
  for (const auto& position : stored.positions()) {
    snapshot.positions.push_back({position.topic(), position.partition(), position.next_offset()});
  }
  for (const auto& earlier : stored.earlier()) {
    snapshot.earlier.push_back(
        {earlier.tick(), WallTime{Duration{earlier.wall_us()}}, earlier.position()});
  }
  return snapshot;
}

template <typename State>
JournalItem write_snapshot(const Snapshot& snapshot, const State& state) {
  v1::Snapshot stored;
  stored.set_format_version(snapshot_format_version);
  stored.set_engine_version(snapshot.engine_version);
  stored.set_owner(snapshot.owner);
  for (const InputPosition& position : snapshot.positions) {
    auto& out = *stored.add_positions();
    out.set_topic(position.topic);
    out.set_partition(position.partition);
    out.set_next_offset(position.next_offset);
  }
  for (const Checkpoint& earlier : snapshot.earlier) {
    auto& out = *stored.add_earlier();
    out.set_tick(earlier.tick);
    out.set_wall_us(earlier.time.time_since_epoch().count());
    out.set_position(earlier.position);
  }
  stored.set_image(encode_image(state));

  JournalItem item{{ItemKind::snapshot, state.tick, snapshot.position}};
  if (!stored.SerializeToString(&item.payload)) {
    throw JournalError{fmt::format(
        "the state at tick {} is over 2 GiB, which one snapshot cannot hold; split the shard",
        item.label.tick)};
  }
  return item;
}

}  // namespace

std::vector<std::string> encode_snapshot(const Snapshot& snapshot, std::size_t chunk_bytes) {
  return split_item(write_snapshot(snapshot, *snapshot.image), chunk_bytes);
}

std::vector<std::string> encode_snapshot(const Snapshot& snapshot, const ImageView& view) {
  return split_item(write_snapshot(snapshot, view), journal_chunk_bytes);
}

Snapshot decode_snapshot(const JournalItem& item) {
  try {
    return read_snapshot(item);
  } catch (const NewerFormat& newer) {
    throw NewerFormat{
        fmt::format("cannot read the snapshot of tick {}: {}", item.label.tick, newer.what())};
  } catch (const JournalError& error) {
    throw JournalError{
        fmt::format("cannot read the snapshot of tick {}: {}", item.label.tick, error.what())};
  }
}

}  // namespace weir
