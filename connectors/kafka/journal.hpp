// The journal and decisions topics as the live loop's Journal.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "connectors/kafka/continuity.hpp"
#include "connectors/kafka/journal_log.hpp"
#include "connectors/kafka/trimmer.hpp"
#include "connectors/kafka/watcher.hpp"
#include "connectors/kafka/writer.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// Each take-over leaves a claim in the journal: a record with an empty value, whose key names the
/// process. Reading up to one's own claim proves that nothing committed was missed, which no
/// watermark can.
///
/// A chunk's key is a number of offsets that the decisions topic has at least taken up, by the end
/// of its transaction if it is the last. That shows a successor whether it is still the same topic.
class KafkaJournal final : public Journal {
 public:
  struct Parts {
    Cluster& cluster;
    KafkaLog& log;
    Watcher& watcher;
    Continuity& continuity;
    const Mandate& mandate;
    std::function<void()> on_commit;
    std::function<void()> on_resign;
  };

  explicit KafkaJournal(Parts parts);

  Extent extent() override { return parts_.log.extent(); }
  void seek(std::int64_t position) override { parts_.log.seek(position); }
  std::optional<JournalRecord> read() override;
  [[nodiscard]] std::int64_t position() const override { return parts_.log.position(); }
  [[nodiscard]] std::string describe(std::int64_t position) const override {
    return parts_.log.describe(position);
  }

  std::int64_t claim() override;
  void resign() override;
  void begin() override;
  void expect(const std::vector<InputPosition>& positions) override;
  void append(std::string_view chunk) override;
  void publish(std::string_view key, std::string_view decision) override;
  std::int64_t commit(const std::vector<InputPosition>& positions) override;
  [[nodiscard]] Duration linger() const override { return std::chrono::milliseconds{500}; }
  void trim(std::int64_t before) override { trimmer_.trim(before); }
  [[nodiscard]] bool disturbed() const override;

 private:
  void send_positions(const std::vector<InputPosition>& positions);
  void write(std::string_view key, std::string_view value);
  void write_held_chunk();
  std::int64_t finish_transaction();
  [[nodiscard]] bool decisions_newly_lost() const;

  Parts parts_;
  std::string process_;
  std::optional<std::int64_t> owned_from_;  // A claim from here on is a successor's.
  std::int64_t committed_end_ = 0;          // Past the last record that this process has committed.
  Duration committed_at_{};
  std::optional<std::int64_t> decision_offsets_;  // Unset between a claim and the first tick.
  bool told_of_lost_decisions_ = false;
  std::string held_chunk_;  // The last so far, whose key has to wait for the decisions.
  std::vector<InputPosition> sent_positions_;  // In the open transaction.
  Delivery last_delivery_;
  std::unique_ptr<Writer> writer_;
  Trimmer trimmer_;
};

}  // namespace weir::kafka
