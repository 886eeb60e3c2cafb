// A collector's topic as a feed.
#include <fmt/format.h>

#include <span>

#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/topics.hpp"
#include "connectors/telemetry/feed.hpp"

namespace weir::telemetry {
namespace {

using namespace std::chrono_literals;

constexpr Duration look_interval = 2s;
constexpr int offsets_timeout_ms = 2000;

class TopicFeed final : public Feed {
 public:
  TopicFeed(const KafkaConfig& kafka, const std::string& topic, Duration look_back,
            std::stop_token stop)
      : cluster_(kafka, std::move(stop)),
        directory_(cluster_, {topic}),
        reader_(cluster_, topic),
        since_(cluster_.clock().wall() - look_back) {}

  std::optional<Message> next(bool wait) override {
    cluster_.check_stop();
    if (!reader_.has_batch() && cluster_.clock().steady() >= next_look_) {
      const std::string fault = look();
      next_look_ =
          cluster_.clock().steady() + (partitions_ == 0 ? look_interval / 4 : look_interval);
      if (!fault.empty()) {
        return failure(fault);
      }
    }
    try {
      std::optional<Record> record = reader_.next(wait ? kafka::patience_ms : 0);
      return record && !record->resumed_at ? std::optional{Message{*std::move(record)}}
                                           : std::nullopt;
    } catch (const kafka::Refused& refused) {
      return failure(refused.what());
    }
  }

  [[nodiscard]] bool caught_up() const override { return reader_.reached(first_ends_); }

 private:
  static Message failure(const std::string& fault) { return {{.fault = fault}}; }

  /// Starts on the partitions that are new, or says why it cannot.
  std::string look() {
    const std::string& topic = reader_.topic();
    const kafka::TopicState state = directory_.look_up()[topic];
    if (state.missing()) {
      return fmt::format("topic {} does not exist", topic);
    }
    if (state.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return fmt::format("cannot read topic {}: {}", topic, rd_kafka_err2str(state.error));
    }
    const kafka::PartitionList list{rd_kafka_topic_partition_list_new(0)};
    for (std::int32_t partition = partitions_; partition < state.partitions; ++partition) {
      rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset =
          std::chrono::floor<std::chrono::milliseconds>(since_.time_since_epoch()).count();
    }
    if (list->cnt == 0) {
      return "";
    }
    // The ends come first, so that a record which arrives meanwhile is not passed over.
    kafka::Ends ends;
    auto error = kafka::find_ends(directory_.client(), {{topic, state.partitions}}, ends);
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
      error = rd_kafka_offsets_for_times(directory_.client(), list.get(), offsets_timeout_ms);
    }
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return fmt::format("cannot read topic {}: {}", topic, rd_kafka_err2str(error));
    }
    for (const auto& entry : std::span(list->elems, list->cnt)) {
      const bool found = entry.err == RD_KAFKA_RESP_ERR_NO_ERROR && entry.offset >= 0;
      reader_.start(
          entry.partition,
          found ? entry.offset : ends[topic].at(static_cast<std::size_t>(entry.partition)));
    }
    first_ends_ = partitions_ == 0 ? ends[topic] : first_ends_;
    partitions_ = state.partitions;
    return "";
  }

  kafka::Cluster cluster_;
  kafka::TopicDirectory directory_;
  kafka::TopicReader reader_;
  WallTime since_;
  std::int32_t partitions_ = 0;
  std::vector<std::int64_t> first_ends_;
  Duration next_look_{};
};

}  // namespace

std::unique_ptr<Feed> open_topic(const KafkaConfig& kafka, const std::string& topic,
                                 Duration look_back, std::stop_token stop) {
  return std::make_unique<TopicFeed>(kafka, topic, look_back, std::move(stop));
}

}  // namespace weir::telemetry
