#include <fmt/format.h>

#include <mutex>
#include <thread>

#include "connectors/agent/wire.hpp"
#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/topics.hpp"
#include "connectors/kafka/writer.hpp"

namespace weir::agent {
namespace {

using namespace std::chrono_literals;

/// A fleet has many agents, and each should cost its host and the brokers next to nothing.
KafkaConfig frugal(KafkaConfig config) {
  config.properties.insert({{"client.id", "weir-agent"},
                            {"compression.codec", "none"},
                            {"max.in.flight", "1"},  // A retry keeps the order of acks.
                            {"retry.backoff.ms", "100"},
                            {"topic.metadata.refresh.interval.ms", "300000"},
                            {"fetch.wait.max.ms", "2000"},
                            {"fetch.max.bytes", "1048576"},
                            {"queued.max.messages.kbytes", "2048"},
                            {"queue.buffering.max.kbytes", "4096"}});
  return config;
}

class KafkaWire final : public Wire {
 public:
  KafkaWire(const AgentConfig& config, std::optional<Positions> positions, kafka::Bell& bell)
      : config_(config),
        bell_(bell),
        cluster_(frugal(config.kafka), stop_.get_token()),
        topics_(cluster_.topics()),
        directory_(cluster_, {topics_.events, topics_.metrics, topics_.decisions}),
        saved_(std::move(positions)) {
    if (config.runs_tasks() || config.is_gateway()) {
      reader_.emplace(cluster_, topics_.decisions, kafka::Offsets{}, &bell);
    }
    lookout_ = std::jthread{[this] { look_out(); }};
  }

  ~KafkaWire() override {
    stop_.request_stop();
    rd_kafka_flush(directory_.client(), connection_ > 0 ? 1000 : 0);
  }

  int connection() override {
    const std::scoped_lock lock{mutex_};
    if (sighted_ && reader_) {
      start_reading(*sighted_);
    }
    if (std::exchange(sighted_, std::nullopt) && connection_ == 0) {
      connection_ = ++connections_;
    }
    connection_ = away_ ? 0 : connection_;
    return connection_;
  }

  [[nodiscard]] bool caught_up() const override {
    return connections_ > 0 && (!reader_ || reader_->reached(ends_));
  }

  std::optional<Received> next() override {
    while (std::optional<Record> record = read()) {
      if (record->resumed_at) {
        log(Severity::error,
            fmt::format("topic {} no longer has offset {} of partition {}, so commands may have "
                        "been missed",
                        topics_.decisions, record->origin.offset, record->origin.partition));
      } else if (config_.is_gateway() || record->key == config_.node.name) {
        try {
          const auto partition = static_cast<std::size_t>(record->origin.partition);
          return Received{
              decode_decision(record->bytes, config_.kafka.format),
              partition < first_ends_.size() && record->origin.offset < first_ends_[partition]};
        } catch (const std::runtime_error& error) {
          cluster_.reporter().warn("decode",
                                   fmt::format("topic {}, offset {}: {}", topics_.decisions,
                                               record->origin.offset, error.what()));
        }
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Positions> positions() const override {
    return reader_ && connections_ > 0 && (saved_ || caught_up()) ? reader_->offsets() : saved_;
  }

  void send(const Event& event) override {
    if (connection_ == 0) {
      return;
    }
    const std::string& topic =
        std::holds_alternative<Sample>(event.payload) ? topics_.metrics : topics_.events;
    const std::string bytes = encode_event(event, config_.kafka.format);
    const auto error = kafka::produce(directory_.client(), topic, config_.node.name, bytes);
    if (error) {
      cluster_.reporter().warn("write", fmt::format("cannot write to topic {}: {}", topic,
                                                    rd_kafka_error_string(error.get())));
    }
    rd_kafka_poll(directory_.client(), 0);
  }

 private:
  std::optional<Record> read() {
    try {
      return reader_ ? reader_->next() : std::nullopt;
    } catch (const kafka::Refused& refused) {
      cluster_.reporter().warn("read", refused.what());
      return std::nullopt;
    }
  }

  /// A gateway that is new learns the flows from all that the topic still has.
  void start_reading(const std::vector<std::int64_t>& ends) {
    const bool first = !saved_ && connections_ == 0;
    if (first) {
      first_ends_ = ends;
    }
    for (; partitions_ < std::ssize(ends); ++partitions_) {
      const bool known = saved_ && saved_->contains(partitions_);
      const std::int64_t end = ends[static_cast<std::size_t>(partitions_)];
      if (known || (first && !config_.is_gateway())) {
        reader_->start(partitions_, known ? saved_->at(partitions_) : end);
      } else {
        reader_->start_at_beginning(partitions_);
      }
    }
    if (connection_ == 0) {
      ends_ = ends;
    }
  }

  /// The ends of the decisions' partitions, if all topics are there.
  std::optional<std::vector<std::int64_t>> look() {
    auto states = directory_.look_up();
    for (const auto& [name, state] : states) {
      if (state.error != RD_KAFKA_RESP_ERR_NO_ERROR) {
        cluster_.reporter().warn("topics",
                                 fmt::format("waiting for topic {}, which Weir creates: {}", name,
                                             rd_kafka_err2str(state.error)));
        return std::nullopt;
      }
    }
    kafka::Ends ends;
    const bool found = !states.empty() &&
                       kafka::find_ends(directory_.client(),
                                        {{topics_.decisions, states[topics_.decisions].partitions}},
                                        ends) == RD_KAFKA_RESP_ERR_NO_ERROR;
    return found ? std::optional{ends[topics_.decisions]} : std::nullopt;
  }

  void look_out() {
    while (!stop_.stop_requested()) {
      const auto ends = look();
      {
        const std::scoped_lock lock{mutex_};
        sighted_ = ends;
        away_ = !ends;
      }
      bell_.ring();
      cluster_.clock().sleep(ends ? 10s : 1s);
    }
  }

  const AgentConfig& config_;
  kafka::Bell& bell_;
  std::stop_source stop_;
  kafka::Cluster cluster_;
  const kafka::TopicNames& topics_;
  kafka::TopicDirectory directory_;  // Its client is also the producer.
  std::optional<kafka::TopicReader> reader_;
  std::optional<Positions> saved_;
  std::int32_t partitions_ = 0;
  std::vector<std::int64_t> first_ends_;
  std::vector<std::int64_t> ends_;  // When the connection was made.
  int connection_ = 0;
  int connections_ = 0;

  std::mutex mutex_;
  std::optional<std::vector<std::int64_t>> sighted_;
  bool away_ = true;
  std::jthread lookout_;
};

}  // namespace

std::unique_ptr<Wire> kafka_wire(const AgentConfig& config, std::optional<Positions> positions,
                                 kafka::Bell& bell) {
  kafka::check_properties(config.kafka);
  return std::make_unique<KafkaWire>(config, std::move(positions), bell);
}

}  // namespace weir::agent
