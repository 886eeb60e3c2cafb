// Reads a shard's sources of telemetry, each on a thread of its own, while this process owns it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "connectors/telemetry/feed.hpp"
#include "runtime/audience.hpp"
#include "telemetry/translator.hpp"

namespace weir::telemetry {

class Listener final : public Telemetry {
 public:
  /// The audience may be null.
  Listener(Config shard, Audience* audience) : config_(std::move(shard)), audience_(audience) {}
  ~Listener() override { end(); }

  void begin(const FleetLedger& fleet, std::function<void()> wake) override;
  void follow(const std::vector<Effect>& effects) override;
  void listen() override;
  std::optional<Record> next() override;
  void end() override;

 private:
  class Worker;

  /// Waits for room.
  void offer(Record record, const std::stop_token& stop);

  Config config_;
  Audience* audience_;
  std::function<void()> wake_;

  std::mutex atlas_mutex_;
  Atlas atlas_;

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::deque<Record> records_;
  std::vector<Change> changes_;  // For the atlas. The shard's thread never waits for that.

  std::vector<std::jthread> threads_;
};

}  // namespace weir::telemetry
