#include "connectors/kafka/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace weir::kafka {
namespace {

// A small part of what is fetched ahead.
constexpr std::size_t records_between_rousings = 8192;
constexpr std::size_t bytes_between_rousings = std::size_t{2} * 1024 * 1024;

void require(rd_kafka_error_t* result) {
  if (const Owned<rd_kafka_error_t> error{result}) {
    throw std::runtime_error(rd_kafka_error_string(error.get()));
  }
}

Record record_of(const std::string& topic, const rd_kafka_message_t& message) {
  Record record{.origin = {topic, message.partition, message.offset}};
  if (message.key != nullptr) {
    record.key.assign(static_cast<const char*>(message.key), message.key_len);
  }
  if (message.payload != nullptr) {
    record.bytes.assign(static_cast<const char*>(message.payload), message.len);
  }
  // A producer may write any number here, and microseconds hold less than milliseconds.
  const std::chrono::milliseconds stamp{rd_kafka_message_timestamp(&message, nullptr)};
  if (stamp.count() > 0 && stamp < std::chrono::floor<std::chrono::milliseconds>(Duration::max())) {
    record.timestamp = WallTime{stamp};
  }
  return record;
}

Properties reader_properties(const Cluster& cluster, const std::string& topic) {
  Properties properties{{"group.id", cluster.config().prefix}};
  // There may be many teams, and each can fill what is fetched ahead for it.
  if (cluster.topics().is_of_a_team(topic)) {
    properties.emplace("queued.max.messages.kbytes", "4096");
  }
  return properties;
}

}  // namespace

TopicReader::TopicReader(Cluster& cluster, std::string topic, Offsets offsets, Bell* bell)
    : cluster_(cluster),
      topic_(std::move(topic)),
      offsets_(std::move(offsets)),
      bell_(bell != nullptr ? *bell : own_bell_),
      client_(cluster.connect(RD_KAFKA_CONSUMER, reader_properties(cluster, topic_))),
      topic_handles_(find_leaders(client_.get(), {topic_})),
      queue_(rd_kafka_queue_get_consumer(client_.get())) {
  rd_kafka_poll_set_consumer(client_.get());
  bell_.attach(queue_.get());
}

TopicReader::~TopicReader() {
  rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
}

void TopicReader::read_partitions(std::int32_t count) {
  for (; partitions_ < count; ++partitions_) {
    const auto known = offsets_.find(partitions_);
    assign(partitions_, known == offsets_.end() ? RD_KAFKA_OFFSET_BEGINNING : known->second);
  }
}

void TopicReader::start(std::int32_t partition, std::int64_t offset) {
  offsets_[partition] = offset;
  assign(partition, offset);
}

void TopicReader::start_at_beginning(std::int32_t partition) {
  assign(partition, RD_KAFKA_OFFSET_BEGINNING);
}

void TopicReader::stop(std::int32_t partition) {
  std::erase_if(batch_, [&](const auto& message) { return message->partition == partition; });
  started_over_.erase(partition);
  const PartitionList list = list_of(topic_, partition, RD_KAFKA_OFFSET_INVALID);
  require(rd_kafka_incremental_unassign(client(), list.get()));
}

std::optional<Record> TopicReader::next(int timeout_ms) {
  while (true) {
    if (batch_.empty()) {
      take_batch();
    }
    if (batch_.empty() && timeout_ms > 0) {
      bell_.wait(std::chrono::milliseconds{timeout_ms});
      take_batch();
    }
    if (batch_.empty()) {
      return std::nullopt;
    }
    timeout_ms = 0;
    Owned<rd_kafka_message_t> message = std::move(batch_.back());
    batch_.pop_back();
    const bool at_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR && !at_end) {
      report(*message);
      continue;
    }
    if (std::optional<Record> loss = loss_before(*message)) {
      batch_.push_back(std::move(message));
      return loss;
    }
    offsets_[message->partition] = at_end ? message->offset : message->offset + 1;
    if (!at_end) {
      return record_of(topic_, *message);
    }
  }
}

bool TopicReader::reached(std::int32_t partition, std::int64_t end) const {
  const auto found = offsets_.find(partition);
  return (found == offsets_.end() ? 0 : found->second) >= end;
}

bool TopicReader::reached(const std::vector<std::int64_t>& ends) const {
  std::int32_t partition = 0;
  return std::ranges::all_of(ends, [&](std::int64_t end) { return reached(partition++, end); });
}

void TopicReader::assign(std::int32_t partition, std::int64_t offset) {
  require(rd_kafka_incremental_assign(client(), list_of(topic_, partition, offset).get()));
}

void TopicReader::start_over(std::int32_t partition) {
  stop(partition);
  assign(partition, RD_KAFKA_OFFSET_BEGINNING);
  if (offsets_.contains(partition)) {
    started_over_.insert(partition);
  }
}

void TopicReader::take_batch() {
  std::array<rd_kafka_message_t*, 256> messages;
  const auto count =
      rd_kafka_consume_batch_queue(queue_.get(), 0, messages.data(), messages.size());
  for (rd_kafka_message_t* message : std::span{messages}.first(std::max(count, ssize_t{}))) {
    batch_.emplace_back(message);
    bytes_taken_ += message->len;
  }
  std::ranges::reverse(batch_);
  records_taken_ += batch_.size();
  if (records_taken_ >= records_between_rousings || bytes_taken_ >= bytes_between_rousings) {
    records_taken_ = 0;
    bytes_taken_ = 0;
    rouse_fetchers();
  }
}

/// Before 2.2, a thread of librdkafka that finds the queue full sleeps for a second, unless it is
/// given something to send. So each leader is asked a question, whose answer nobody waits for.
void TopicReader::rouse_fetchers() {
  if (rd_kafka_version() >= version_with_queue_backoff) {
    return;
  }
  const PartitionList list{rd_kafka_topic_partition_list_new(0)};
  for (const auto& [partition, offset] : offsets_) {
    rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition)->offset =
        RD_KAFKA_OFFSET_END;
  }
  if (list->cnt > 0) {
    rd_kafka_offsets_for_times(client(), list.get(), 0);
  }
}

std::optional<Record> TopicReader::loss_before(const rd_kafka_message_t& message) {
  if (started_over_.erase(message.partition) == 0) {
    return std::nullopt;
  }
  const std::int64_t lost = std::exchange(offsets_[message.partition], message.offset);
  return Record{.origin = {topic_, message.partition, lost}, .resumed_at = message.offset};
}

void TopicReader::report(const rd_kafka_message_t& message) {
  const std::string text =
      fmt::format("cannot read topic {}: {}", topic_, rd_kafka_message_errstr(&message));
  switch (message.err) {
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      start_over(message.partition);
      break;
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      throw Refused(text);
    default:
      cluster_.reporter().warn("read " + topic_, text);
  }
}

}  // namespace weir::kafka
