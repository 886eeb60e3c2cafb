// One simulated process: the real live loop, on ports that lead to the simulated broker.
#pragma once

#include <array>
#include <memory>
#include <stop_token>

#include "runtime/live_loop.hpp"
#include "tests/dst/faults.hpp"
#include "tests/dst/referee.hpp"

namespace weir::dst {

/// What the processes of one simulation share.
struct Stage {
  Timeline& timeline;
  Broker& broker;
  Faults& faults;
  Referee& referee;
  const Config& config;
};

/// Time passes only within the calls of its ports, so that is where it is killed or frozen.
class Process final : Source, Journal, Clock, Mandate, PolicySource {
 public:
  /// It must outlive the timeline's last run.
  explicit Process(const Stage& stage);

  void kill() { strand_.kill(); }
  void ask_to_stop() { stop_.request_stop(); }
  void freeze(Duration length) { thaws_at_ = std::max(thaws_at_, steady() + length); }
  void set_clock_off(Duration error) { wall_error_ = error; }
  /// What the group's latest heartbeat says.
  void tell(bool seated) { seated_ = seated; }

  [[nodiscard]] bool ended() const { return strand_.ended(); }
  [[nodiscard]] bool frozen() const { return steady() < thaws_at_; }

 private:
  [[nodiscard]] WallTime wall() const override { return start_of_time + steady() + wall_error_; }
  [[nodiscard]] Duration steady() const override { return stage_.timeline.now(); }
  void sleep(Duration duration) override;

  void seek(const std::vector<InputPosition>& positions) override;
  std::optional<Record> next(Input input) override;
  void wait() override;
  [[nodiscard]] Progress progress(Input input) const override;
  [[nodiscard]] std::vector<InputPosition> positions() const override;

  Extent extent() override;
  void seek(std::int64_t position) override { reader_.seek(position); }
  std::optional<JournalRecord> read() override;
  [[nodiscard]] std::int64_t position() const override { return reader_.position(); }
  [[nodiscard]] std::string describe(std::int64_t position) const override {
    return reader_.describe(position);
  }

  std::int64_t claim() override;
  void resign() override {}
  void begin() override { open_ = {.producer = open_.producer}; }
  void append(std::string_view chunk) override { open_.chunks.emplace_back(chunk); }
  void publish(std::string_view /*key*/, std::string_view decision) override {
    open_.decisions.emplace_back(decision);
  }
  std::int64_t commit(const std::vector<InputPosition>& positions) override;
  [[nodiscard]] Duration linger() const override { return std::chrono::milliseconds{500}; }
  void trim(std::int64_t before) override;
  [[nodiscard]] bool disturbed() const override { return !stage_.broker.accepts(open_.producer); }

  [[nodiscard]] bool held() const override { return seated_; }
  void doubt() override { seated_ = false; }
  std::shared_ptr<const Wanted> wanted() override;

  void run();
  Outcome step(Engine& engine, const std::shared_ptr<const Tick>& tick);
  /// A request's way to the broker, or the answer's way back.
  void travel();
  /// The broker takes the action once the delay and any outage are over.
  void send_late(Duration delay, const std::function<void()>& action);

  Stage stage_;
  test::ShelfReader reader_;
  std::array<std::size_t, 3> read_{};  // By partition.
  Transaction open_;
  bool seated_ = false;
  int engine_failures_ = 0;
  Duration thaws_at_{};
  Duration wall_error_{};
  std::stop_source stop_;
  Strand strand_;
};

}  // namespace weir::dst
