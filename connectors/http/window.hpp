// One shard as the API sees it. A thread of its own keeps the board, so no read holds up a tick.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "codec/config.hpp"
#include "connectors/http/inbox.hpp"
#include "connectors/http/meters.hpp"
#include "connectors/http/streams.hpp"
#include "runtime/audience.hpp"

namespace weir::http {

/// An owner whose loop has not turned for this long is not ready.
inline constexpr std::chrono::seconds longest_turn{30};

struct Standing {
  Stance stance = Stance::restoring;
  std::string owner;  // The address of the last to commit a tick, if it has one.
  std::uint64_t epoch = 0;
  std::uint64_t tick = 0;
  bool stalled = false;
};

class Window final : public Audience {
 public:
  using Reader = std::function<void(view::Board&)>;

  Window(Config shard, std::string address, Meters& meters);
  ~Window() override;

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const std::string& name() const { return config_.kafka.prefix; }
  [[nodiscard]] Standing standing() const;

  /// Calls `reader` on the board's thread, and answers for it if it throws.
  void read(std::shared_ptr<Responder> responder, Reader reader);
  /// The same, ahead of the reads that wait.
  void read_first(std::shared_ptr<Responder> responder, Reader reader);
  void stream(view::Query query, const std::shared_ptr<Responder>& responder);
  void post(Post post) { inbox_.add(std::move(post)); }

  [[nodiscard]] std::string address() const override { return address_; }
  void begin(const Image* image, const std::string& owner) override;
  void see(CommittedTick committed) override;
  void take_stance(Stance stance, std::function<void()> wake) override;
  std::optional<Record> next_post() override { return inbox_.next(); }
  void pulse(bool events, bool metrics) override;
  void note_telemetry(std::string_view outcome, std::uint64_t points) override {
    meters_.note_telemetry(outcome, points);
  }
  void note_cluster(const std::string& cluster, std::optional<bool> current) override {
    meters_.note_cluster(cluster, current);
  }
  void note_call(const std::string& cluster, int status) override {
    meters_.note_call(cluster, status, 1);
  }
  void note_commit(Duration took) override { meters_.note_commit(took); }
  void note_snapshot(Duration took, std::size_t bytes) override {
    meters_.note_snapshot(took, bytes);
  }

  /// Returns once all that the shard has sent is answered. Later reads get no answer.
  void stop();

 private:
  struct Change {
    std::function<void()> apply;
    std::size_t weight = 0;
  };
  struct Read {
    std::shared_ptr<Responder> responder;
    Reader reader;
  };

  void feed(std::size_t weight, std::function<void()> apply);
  void work(const std::stop_token& stop);
  void apply(Change change);
  void take(CommittedTick committed);
  void answer(const Read& read);

  Config config_;
  std::string address_;
  ShardMeters meters_;
  Inbox inbox_;
  // The board's thread alone uses these two. There is no board after a failure.
  std::unique_ptr<view::Board> board_;
  Streams streams_;

  mutable std::mutex mutex_;
  std::condition_variable_any work_waits_;
  std::condition_variable room_;
  std::deque<Change> changes_;
  std::size_t weight_ = 0;  // Of the changes.
  std::deque<Read> reads_;
  Standing standing_;
  std::chrono::steady_clock::time_point pulse_;
  std::jthread thread_;
};

}  // namespace weir::http
