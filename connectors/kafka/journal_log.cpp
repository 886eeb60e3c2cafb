#include "connectors/kafka/journal_log.hpp"

#include <fmt/format.h>

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

/// A standby looks at its mandate between two reads.
constexpr int read_timeout_ms = 50;
constexpr int watermark_timeout_ms = 2000;

std::string describe_gap(const Record& gap) {
  const std::int64_t first = gap.resumed_at.value_or(0);
  if (first > gap.origin.offset) {
    return fmt::format(
        "topic {}: offsets {} to {} expired or were deleted before they were read. Start again, "
        "from a later snapshot; and set retention.ms=-1 and retention.bytes=-1 on the topic",
        gap.origin.topic, gap.origin.offset, first - 1);
  }
  return fmt::format(
      "topic {} ends before offset {}, which it had reached: it has been truncated, or deleted and "
      "created anew. Bring the topic back, or begin under a new kafka.prefix",
      gap.origin.topic, gap.origin.offset);
}

/// None for a damaged chunk, which is for its reader to name.
std::optional<std::uint64_t> tick_of(std::string_view chunk) {
  try {
    return label_of(chunk).tick;
  } catch (const JournalError&) {
    return std::nullopt;
  }
}

}  // namespace

// The client reads only committed records, so the end that it is told of lies before any open
// transaction. One that a dead owner has left therefore holds nobody up.
Extent KafkaLog::extent() {
  Extent result;
  while (const auto error = rd_kafka_query_watermark_offsets(
             client(), topic_.c_str(), 0, &result.first, &result.end, watermark_timeout_ms)) {
    if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      throw Refused(fmt::format("cannot read topic {}: {}", topic_, rd_kafka_err2str(error)));
    }
    cluster_.pause(100ms);
  }
  return result;
}

void KafkaLog::seek(std::int64_t position) {
  if (position != position_) {
    rest();
    position_ = position;
  }
}

std::optional<JournalRecord> KafkaLog::read() {
  cluster_.check_stop();
  if (!std::exchange(fetching_, true)) {
    reader().start(0, position_);
  }
  while (std::optional<Record> record = reader().next(read_timeout_ms)) {
    if (record->resumed_at) {
      rest();
      throw JournalError(describe_gap(*record));
    }
    const std::int64_t offset = record->origin.offset;
    position_ = offset + 1;
    if (record->bytes.empty()) {
      if (offset > latest_claim_.offset) {
        latest_claim_ = {offset, std::move(record->key)};
      }
      continue;
    }
    if (offset > latest_chunk_) {
      latest_chunk_ = offset;
      latest_key_ = std::move(record->key);
      latest_tick_ = tick_of(record->bytes).value_or(latest_tick_);
    }
    return JournalRecord{offset, std::move(record->bytes)};
  }
  position_ = reader().offsets().at(0);
  return std::nullopt;
}

std::string KafkaLog::describe(std::int64_t position) const {
  return fmt::format("topic {}, offset {}", topic_, position);
}

void KafkaLog::rest() {
  if (std::exchange(fetching_, false)) {
    reader().stop(0);
  }
}

void KafkaLog::close() {
  fetching_ = false;
  reader_.reset();
}

TopicReader& KafkaLog::reader() {
  return reader_ ? *reader_ : reader_.emplace(cluster_, topic_);
}

}  // namespace weir::kafka
