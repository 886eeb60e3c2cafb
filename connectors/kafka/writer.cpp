#include "connectors/kafka/writer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

/// A call that gets no answer for this long is given up, and the journal is asked instead.
constexpr Duration longest_call = 60s;
/// A stop waits this long for a call, so that a healthy transaction is not left open.
constexpr Duration shortest_call = 1s;
/// Unlike the others, this call starts anew when it is repeated, so it needs time to succeed.
constexpr int offsets_timeout_ms = 2000;

}  // namespace

Owned<rd_kafka_error_t> produce(rd_kafka_t* client, const std::string& topic, std::string_view key,
                                std::string_view value, Delivery* delivery) {
  std::array<rd_kafka_vu_t, 5> fields{{
      {.vtype = RD_KAFKA_VTYPE_TOPIC, .u = {.cstr = topic.c_str()}},
      {.vtype = RD_KAFKA_VTYPE_MSGFLAGS, .u = {.i = RD_KAFKA_MSG_F_COPY}},
      {.vtype = RD_KAFKA_VTYPE_KEY,
       .u = {.mem = {key.empty() ? nullptr : const_cast<char*>(key.data()), key.size()}}},
      {.vtype = RD_KAFKA_VTYPE_VALUE,
       .u = {.mem = {const_cast<char*>(value.data()), value.size()}}},
      {.vtype = RD_KAFKA_VTYPE_OPAQUE, .u = {.ptr = delivery}},
  }};
  return Owned<rd_kafka_error_t>{rd_kafka_produceva(client, fields.data(), fields.size())};
}

Writer::Writer(Cluster& cluster, const std::optional<std::string>& transactional_id)
    : cluster_(cluster),
      client_(cluster.connect(
          RD_KAFKA_PRODUCER,
          transactional_id ? Properties{{"transactional.id", *transactional_id}} : Properties{})),
      topics_(find_leaders(client_.get(), cluster.topics().all())) {}

void Writer::fence(const Mandate& mandate) {
  persist("take the shard over", [&] {
    if (!mandate.held()) {
      throw CommitFailed("could not take the shard over before the group took it back");
    }
    return rd_kafka_init_transactions(client_.get(), patience_ms);
  });
}

void Writer::begin() {
  persist("begin a transaction", [this] { return rd_kafka_begin_transaction(client_.get()); });
}

void Writer::write(const std::string& topic, std::string_view key, std::string_view value,
                   Delivery* delivery) {
  while (const Owned<rd_kafka_error_t> error =
             produce(client_.get(), topic, key, value, delivery)) {
    if (rd_kafka_error_code(error.get()) != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      fail("write to topic " + topic, rd_kafka_error_code(error.get()),
           rd_kafka_error_string(error.get()));
    }
    rd_kafka_poll(client_.get(), patience_ms);
    cluster_.check_stop();
  }
  // A record keeps its room in the queue until its delivery has been reported.
  rd_kafka_poll(client_.get(), 0);
}

void Writer::send_offsets(const std::vector<InputPosition>& positions) {
  if (positions.empty()) {
    return;
  }
  const PartitionList offsets{rd_kafka_topic_partition_list_new(0)};
  for (const InputPosition& position : positions) {
    rd_kafka_topic_partition_list_add(offsets.get(), position.topic.c_str(), position.partition)
        ->offset = position.next_offset;
  }
  const Owned<rd_kafka_consumer_group_metadata_t> group{
      rd_kafka_consumer_group_metadata_new(cluster_.config().prefix.c_str())};
  persist("commit the input offsets", [&] {
    return rd_kafka_send_offsets_to_transaction(client_.get(), offsets.get(), group.get(),
                                                offsets_timeout_ms);
  });
}

void Writer::flush() {
  const Duration began = cluster_.clock().steady();
  while (const rd_kafka_resp_err_t error = rd_kafka_flush(client_.get(), patience_ms)) {
    if (!may_go_on(began)) {
      fail("write a tick", error, rd_kafka_err2str(error));
    }
  }
}

void Writer::commit() {
  persist("commit a transaction",
          [this] { return rd_kafka_commit_transaction(client_.get(), patience_ms); });
}

bool Writer::may_go_on(Duration began) {
  const Duration waited = cluster_.clock().steady() - began;
  if (waited > shortest_call) {
    cluster_.check_stop();
  }
  return waited <= longest_call;
}

void Writer::persist(std::string_view what, const std::function<rd_kafka_error_t*()>& call) {
  const Duration began = cluster_.clock().steady();
  while (const Owned<rd_kafka_error_t> error{call()}) {
    if (rd_kafka_error_is_retriable(error.get()) == 0 || !may_go_on(began)) {
      fail(what, rd_kafka_error_code(error.get()), rd_kafka_error_string(error.get()));
    }
    cluster_.clock().sleep(5ms);
  }
}

void Writer::fail(std::string_view what, rd_kafka_resp_err_t error, std::string cause) const {
  // After a fatal error, calls report only that there was one.
  std::array<char, 512> first_cause{};
  if (const auto fatal =
          rd_kafka_fatal_error(client_.get(), first_cause.data(), first_cause.size())) {
    error = fatal;
    cause = first_cause.data();
  }
  const std::string message =
      fmt::format("could not {}: {}", what, without_secrets(cause, cluster_.config().properties));
  switch (error) {
    case RD_KAFKA_RESP_ERR__FENCED:
    case RD_KAFKA_RESP_ERR_PRODUCER_FENCED:
    case RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH:
      // Kafka says the same of a transaction that has outlived its time-out.
      throw Fenced(message);
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INVALID_TRANSACTION_TIMEOUT:
    case RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE:
      throw Refused(message);
    default:
      throw CommitFailed(message);
  }
}

}  // namespace weir::kafka
