#include "connectors/kafka/group.hpp"

#include <fmt/format.h>

#include <array>
#include <span>

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr int step_ms = 25;
/// Each change of the offer deals all shards anew, so it waits this long for the slower ones.
constexpr Duration wait_for_restores = 10s;
constexpr Duration longest_leave = 1s;

std::string property(rd_kafka_t* client, const char* name) {
  std::array<char, 32> value{};
  std::size_t size = value.size();
  rd_kafka_conf_get(rd_kafka_conf(client), name, value.data(), &size);
  return value.data();
}

/// librdkafka looks whether a heartbeat is due only when its main thread wakes, which left to
/// itself it does about once a second. Any question wakes it.
void nudge(rd_kafka_t* client) {
  rd_kafka_mem_free(client, rd_kafka_memberid(client));
}

}  // namespace

Group::Group(Cluster& cluster, Seats& seats)
    : cluster_(cluster), seats_(seats), name_(cluster.config().prefix + ".owners") {
  connect();
}

void Group::connect() {
  const Properties& given = cluster_.config().properties;
  const auto now = std::chrono::floor<std::chrono::milliseconds>(cluster_.clock().wall());
  client_ = cluster_.connect(
      RD_KAFKA_CONSUMER,
      {{"group.id", name_},
       {"client.id",
        fmt::format("{}-{:015}", given.contains("client.id") ? given.at("client.id") : "weir",
                    now.time_since_epoch().count())},
       {"partition.assignment.strategy", "roundrobin"},
       {"enabled_events", std::to_string(RD_KAFKA_EVENT_REBALANCE)}});
  rd_kafka_poll_set_consumer(client_.get());
  queue_.reset(rd_kafka_queue_get_consumer(client_.get()));
  bell_.attach(queue_.get());
  session_ = std::chrono::milliseconds{std::stoi(property(client_.get(), "session.timeout.ms"))};
  stepped_at_ = cluster_.clock().steady();
  offer_agreed_at_ = stepped_at_;
}

// With its old id, this process would be dealt its shards back from their new owners.
void Group::start_over(std::string_view cause) {
  if (seats_.any_assigned()) {
    log(Severity::warning,
        fmt::format("giving up the shards and joining group {} anew: {}", name_, cause));
  }
  seats_.assign({});
  subscribed_.clear();
  joining_since_.reset();
  queue_.reset();
  client_.reset();
  connect();
}

void Group::step() {
  std::optional<std::string_view> lapse = listen();
  const Duration now = cluster_.clock().steady();
  // The coordinator's count began at the last heartbeat, somewhat before the last step.
  const Duration safe_silence = session_ * 5 / 6;
  if (now - stepped_at_ >= safe_silence) {
    lapse = "this process has been standing still";
  } else if (joining_since_ && now - *joining_since_ > session_ * 2 && seats_.any_assigned()) {
    lapse = "its coordinator does not answer";
  }
  if (lapse) {
    start_over(*lapse);
    return;
  }
  stepped_at_ = now;
  seats_.vouch_until(now + safe_silence);
  if (!cluster_.stop().stop_requested()) {
    subscribe();
  }
  nudge(client_.get());
}

std::optional<std::string_view> Group::listen() {
  const Owned<rd_kafka_event_t> event{rd_kafka_queue_poll(queue_.get(), 0)};
  if (!event) {
    bell_.wait(std::chrono::milliseconds{step_ms});
  } else if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR) {
    complain(event.get());
  } else if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) {
    // librdkafka does not join again until it has an answer, and this client gets none.
    if (rd_kafka_assignment_lost(client_.get()) != 0) {
      return "the session has timed out";
    }
    rebalance(event.get());
  }
  return std::nullopt;
}

// To subscribe is to join again, also with the same topics. That is how a doubt is settled.
void Group::subscribe() {
  const Duration now = cluster_.clock().steady();
  const Journals offered = seats_.offered();
  if (offered == subscribed_) {
    offer_agreed_at_ = now;
  }
  const bool changed = offered != subscribed_ &&
                       (!seats_.any_restoring() || now - offer_agreed_at_ > wait_for_restores);
  if (!changed && (joining_since_ || !seats_.any_doubted())) {
    return;
  }
  if (offered.empty()) {
    seats_.assign({});
    leave();
    start_over("no shard is ready");
    return;
  }
  if (subscribed_.empty()) {
    seats_.joining();
  }
  const PartitionList topics{rd_kafka_topic_partition_list_new(0)};
  for (const std::string& journal : offered) {
    rd_kafka_topic_partition_list_add(topics.get(), journal.c_str(), RD_KAFKA_PARTITION_UA);
  }
  if (const auto error = rd_kafka_subscribe(client_.get(), topics.get())) {
    throw Refused(fmt::format("cannot join group {}: {}", name_, rd_kafka_err2str(error)));
  }
  subscribed_ = offered;
  joining_since_ = joining_since_.value_or(now);
}

void Group::rebalance(rd_kafka_event_t* event) {
  if (rd_kafka_event_error(event) != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    joining_since_ = joining_since_.value_or(cluster_.clock().steady());
    seats_.joining();
    rd_kafka_assign(client_.get(), nullptr);
    return;
  }
  Journals journals;
  const auto* partitions = rd_kafka_event_topic_partition_list(event);
  for (const auto& partition : std::span(partitions->elems, partitions->cnt)) {
    journals.insert(partition.topic);
  }
  seats_.assign(journals);
  joining_since_.reset();
  const PartitionList nothing{rd_kafka_topic_partition_list_new(0)};
  rd_kafka_assign(client_.get(), nothing.get());
}

void Group::complain(rd_kafka_event_t* event) {
  const rd_kafka_resp_err_t error = rd_kafka_event_error(event);
  const std::string text = fmt::format("cannot join group {}: {}", name_, rd_kafka_err2str(error));
  switch (error) {
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
      throw Refused(text + "; allow Weir the operation Read on it");
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
      throw Refused(text +
                    "; set session.timeout.ms in kafka.properties to what the broker allows");
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
      throw Refused(text + "; some other program is using that name");
    default:
      // Failed connections are summed up as an outage, and missing topics are named elsewhere.
      if (error > RD_KAFKA_RESP_ERR__END && error != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
        cluster_.reporter().warn("group", text);
      }
  }
}

void Group::leave() {
  if (subscribed_.empty()) {
    return;
  }
  const Owned<rd_kafka_queue_t> closing{rd_kafka_queue_new(client_.get())};
  const Owned<rd_kafka_error_t> error{rd_kafka_consumer_close_queue(client_.get(), closing.get())};
  const Duration deadline = cluster_.clock().steady() + longest_leave;
  while (!error && rd_kafka_consumer_closed(client_.get()) == 0 &&
         cluster_.clock().steady() < deadline) {
    const Owned<rd_kafka_event_t> event{rd_kafka_queue_poll(closing.get(), step_ms)};
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) {
      rd_kafka_assign(client_.get(), nullptr);
    }
  }
}

}  // namespace weir::kafka
