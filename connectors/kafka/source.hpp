// The events, metrics and team topics as the live loop's Source.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "connectors/kafka/continuity.hpp"
#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/watcher.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// Each topic has a client of its own, so that no backlog stands before the records of another.
class KafkaSource final : public Source {
 public:
  KafkaSource(Cluster& cluster, const Watcher& watcher, Bell& bell, Continuity& continuity)
      : cluster_(cluster), watcher_(watcher), bell_(bell), continuity_(continuity) {}

  /// Frees the clients and what they have fetched. Nothing is read until the next seek.
  void close() { readers_.clear(); }

  void seek(const std::vector<InputPosition>& positions) override;
  std::optional<Record> next(Input input) override;
  void wait() override;
  void wake() override { bell_.ring(); }
  [[nodiscard]] Progress progress(Input input) const override;
  [[nodiscard]] std::vector<InputPosition> positions() const override;

 private:
  std::optional<Record> next_of(TopicReader& topic);
  std::optional<Record> next_of_teams();

  Cluster& cluster_;
  const Watcher& watcher_;
  Bell& bell_;
  Continuity& continuity_;
  std::vector<std::unique_ptr<TopicReader>> readers_;  // As Input numbers them; the teams follow.
  std::size_t turn_ = 0;                               // Among the teams.
  /// Of teams that are no longer configured. One that comes back must not be read twice.
  std::vector<InputPosition> dormant_;
};

}  // namespace weir::kafka
