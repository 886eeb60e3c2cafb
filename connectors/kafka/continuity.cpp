#include "connectors/kafka/continuity.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "codec/decision_codec.hpp"
#include "connectors/kafka/advice.hpp"
#include "connectors/kafka/topics.hpp"

namespace weir::kafka {

namespace {

/// 0 for what is no decision, or is one in another format.
std::uint64_t tick_decided(std::string_view bytes, Format format) {
  try {
    return decode_decision(bytes, format).header.tick;
  } catch (const std::runtime_error&) {
    return 0;
  }
}

/// Markers and aborted records take offsets too, so each further try reaches twice as far back.
std::optional<std::string> last_record(Cluster& cluster, TopicReader& reader,
                                       std::int32_t partition, std::int64_t end) {
  std::optional<std::string> last;
  for (std::int64_t reach = 16; !last && end > 0; reach *= 2) {
    const std::int64_t from = std::max<std::int64_t>(end - reach, 0);
    reader.start(partition, from);
    while (!reader.reached(partition, end)) {
      cluster.check_stop();
      if (std::optional<Record> record = reader.next(patience_ms);
          record && record->origin.partition == partition && !record->resumed_at) {
        last = std::move(record->bytes);
      }
    }
    reader.stop(partition);
    end = from;
  }
  return last;
}

}  // namespace

void Continuity::note_decisions() {
  TopicReader reader{cluster_, cluster_.topics().decisions};
  std::int32_t partition = 0;
  for (const std::int64_t end : await_ends(cluster_, reader.client(), reader.topic())) {
    if (const auto bytes = last_record(cluster_, reader, partition++, end)) {
      decided_tick_ = std::max(decided_tick_, tick_decided(*bytes, cluster_.config().format));
    }
  }
}

std::int64_t Continuity::check_decisions() {
  const TopicNames& topics = cluster_.topics();
  const std::int64_t offsets = count_offsets(cluster_, log_.client(), topics.decisions);
  const std::optional<std::string>& key = log_.latest_key();
  if (!key && offsets > 0 && holds_a_decision()) {
    throw JournalError(lost_journal(topics, "holds no tick"));
  }
  if (log_.latest_tick() < decided_tick_) {
    throw JournalError(older_journal(topics, log_.latest_tick(), decided_tick_));
  }
  if (std::int64_t written = 0; key && absl::SimpleAtoi(*key, &written) && offsets < written) {
    log(Severity::error, lost_decisions(topics));
  }
  return offsets;
}

/// Or held one, which has expired. A first tick that was aborted leaves offsets and no decision.
bool Continuity::holds_a_decision() {
  TopicReader reader{cluster_, cluster_.topics().decisions};
  const std::vector<std::int64_t> ends = await_ends(cluster_, reader.client(), reader.topic());
  std::int32_t partition = 0;
  for (const std::int64_t end : ends) {
    reader.start(partition, 0);
    while (!reader.reached(partition, end)) {
      cluster_.check_stop();
      if (reader.next(patience_ms)) {
        return true;
      }
    }
    ++partition;
  }
  return false;
}

// Kafka deletes a group's offsets together with their topic. That is the only trace of a new topic
// that has already grown past the old one's position.
void Continuity::check_input(const std::vector<InputPosition>& positions) {
  constexpr int timeout_ms = 2000;
  const PartitionList list{rd_kafka_topic_partition_list_new(0)};
  for (const InputPosition& position : positions) {
    if (position.next_offset > 0) {
      rd_kafka_topic_partition_list_add(list.get(), position.topic.c_str(), position.partition);
    }
  }
  // A new shadow has its positions from another shard's journal.
  if (list->cnt == 0 || !log_.latest_key() ||
      rd_kafka_committed(log_.client(), list.get(), timeout_ms) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return;
  }
  for (const auto& entry : std::span(list->elems, list->cnt)) {
    if (entry.offset < 0 && entry.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      cluster_.reporter().warn(
          fmt::format("offsets {}", entry.topic),
          fmt::format("group {} has lost its offset for topic {}, partition {}. If the topic was "
                      "deleted and created anew, its first records may be passed over: send again "
                      "whatever got no answer. If the group was deleted or expired, all is well",
                      cluster_.config().prefix, entry.topic, entry.partition));
    }
  }
}

}  // namespace weir::kafka
