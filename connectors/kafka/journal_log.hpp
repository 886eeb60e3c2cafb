// Reads a journal topic.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "connectors/kafka/reader.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// Positions are offsets. It passes over claims, which are the records with an empty value.
class KafkaLog final : public JournalLog {
 public:
  struct Claim {
    std::int64_t offset = -1;
    std::string process;
  };

  /// It connects when it is first used.
  KafkaLog(Cluster& cluster, std::string topic) : cluster_(cluster), topic_(std::move(topic)) {}

  Extent extent() override;
  void seek(std::int64_t position) override;
  std::optional<JournalRecord> read() override;
  [[nodiscard]] std::int64_t position() const override { return position_; }
  [[nodiscard]] std::string describe(std::int64_t position) const override;

  /// Fetches nothing more until the next read.
  void rest();
  /// Frees the client too.
  void close();

  rd_kafka_t* client() { return reader().client(); }
  [[nodiscard]] const Claim& latest_claim() const { return latest_claim_; }
  /// Of the furthest chunk that has been read, if any has.
  [[nodiscard]] const std::optional<std::string>& latest_key() const { return latest_key_; }
  [[nodiscard]] std::uint64_t latest_tick() const { return latest_tick_; }

 private:
  TopicReader& reader();

  Cluster& cluster_;
  std::string topic_;
  std::optional<TopicReader> reader_;
  std::int64_t position_ = 0;
  bool fetching_ = false;  // From `position_` on.
  Claim latest_claim_;
  std::int64_t latest_chunk_ = -1;
  std::optional<std::string> latest_key_;
  std::uint64_t latest_tick_ = 0;
};

}  // namespace weir::kafka
