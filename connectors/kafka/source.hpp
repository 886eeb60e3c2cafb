// The events and metrics topics as the live loop's Source.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "connectors/kafka/continuity.hpp"
#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/watcher.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// Each input has a client of its own, so that a backlog of metrics never stands before an event.
class KafkaSource final : public Source {
 public:
  KafkaSource(Cluster& cluster, const Watcher& watcher, Bell& bell, Continuity& continuity)
      : cluster_(cluster), watcher_(watcher), bell_(bell), continuity_(continuity) {}

  /// Frees the clients and what they have fetched. Nothing is read until the next seek.
  void close() { readers_ = {}; }

  void seek(const std::vector<InputPosition>& positions) override;
  std::optional<Record> next(Input input) override;
  void wait() override;
  [[nodiscard]] Progress progress(Input input) const override;
  [[nodiscard]] std::vector<InputPosition> positions() const override;

 private:
  [[nodiscard]] TopicReader* reader(Input input) const {
    return readers_.at(static_cast<std::size_t>(input)).get();
  }

  Cluster& cluster_;
  const Watcher& watcher_;
  Bell& bell_;
  Continuity& continuity_;
  std::array<std::unique_ptr<TopicReader>, 2> readers_;
};

}  // namespace weir::kafka
