#include "tests/bench/kafka/clients.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "codec/event_codec.hpp"

namespace weir::bench {
namespace {

constexpr int call_timeout_ms = 60'000;

kafka::Properties with(kafka::Properties own, kafka::Properties defaults) {
  own.merge(defaults);
  return own;
}

void expect_no(rd_kafka_resp_err_t error) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw std::runtime_error(rd_kafka_err2str(error));
  }
}

}  // namespace

void succeed(rd_kafka_error_t* result) {
  if (const kafka::Owned<rd_kafka_error_t> error{result}) {
    throw std::runtime_error(rd_kafka_error_string(error.get()));
  }
}

Producer::Producer(kafka::Cluster& cluster, const std::string& topic, const kafka::Properties& own)
    : client_(cluster.connect(RD_KAFKA_PRODUCER, with(own, {{"compression.codec", "none"},
                                                            {"enable.idempotence", "true"}}))),
      topics_(kafka::find_leaders(client_.get(), {topic})) {
  if (own.contains("transactional.id")) {
    succeed(rd_kafka_init_transactions(client(), call_timeout_ms));
  }
}

void Producer::send(std::string_view key, std::string_view value) {
  while (rd_kafka_produce(topics_.front().get(), 0, RD_KAFKA_MSG_F_COPY,
                          const_cast<char*>(value.data()), value.size(), key.data(), key.size(),
                          nullptr) != 0) {
    if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      expect_no(rd_kafka_last_error());
    }
    rd_kafka_poll(client(), 10);
  }
  rd_kafka_poll(client(), 0);
}

void Producer::send(std::string_view key, const Event& event) {
  send(key, encode_event(event, Format::protobuf));
}

void Producer::flush() {
  expect_no(rd_kafka_flush(client_.get(), call_timeout_ms));
}

void Producer::begin() {
  succeed(rd_kafka_begin_transaction(client_.get()));
}

void Producer::commit() {
  succeed(rd_kafka_commit_transaction(client_.get(), call_timeout_ms));
}

Consumer::Consumer(kafka::Cluster& cluster, const std::string& topic)
    : client_(cluster.connect(
          RD_KAFKA_CONSUMER,
          // With a full queue, librdkafka 2.0 stops fetching for a second.
          {{"queued.min.messages", "10000000"}, {"queued.max.messages.kbytes", "2000000"}})),
      topics_(kafka::find_leaders(client_.get(), {topic})),
      queue_(rd_kafka_queue_new(client_.get())) {
  if (rd_kafka_consume_start_queue(topics_.front().get(), 0, 0, queue_.get()) != 0) {
    expect_no(rd_kafka_last_error());
  }
}

Consumer::~Consumer() {
  batch_.clear();
  rd_kafka_consume_stop(topics_.front().get(), 0);
}

/// A batch call would wait out its time for a full batch, so only the first record is waited for.
std::span<const kafka::Owned<rd_kafka_message_t>> Consumer::fetch() {
  constexpr int wait_ms = 20;
  batch_.clear();
  std::array<rd_kafka_message_t*, 1024> messages{rd_kafka_consume_queue(queue_.get(), wait_ms)};
  if (messages.front() != nullptr) {
    const auto more =
        rd_kafka_consume_batch_queue(queue_.get(), 0, &messages[1], messages.size() - 1);
    for (rd_kafka_message_t* message : std::span{messages}.first(1 + std::max(more, ssize_t{}))) {
      batch_.emplace_back(message);
    }
  }
  return batch_;
}

}  // namespace weir::bench
