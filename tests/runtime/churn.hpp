// A small fleet in a steady state, round the real loop: jobs and nodes come and go for ever, each
// under a new name. It keeps nothing of its own past.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <stop_token>
#include <string>

#include "runtime/live_loop.hpp"
#include "sim/random.hpp"

namespace weir::test {

class Churn final : Source, public Clock, Mandate, PolicySource {
 public:
  static constexpr std::int64_t nodes = 8;
  static constexpr std::int64_t jobs_per_round = 4;

  /// In each round every node sends a sample and a heartbeat, and jobs start and end.
  explicit Churn(Duration round);

  /// One unbroken tenure. `hourly` is called between ticks, with the hours gone by.
  void run(Journal& journal, int hours, const std::function<void(int)>& hourly);

  Config config;
  std::uint64_t ticks = 0;
  std::int64_t placed = 0;
  std::int64_t ended = 0;
  std::int64_t refused = 0;

 private:
  [[nodiscard]] WallTime wall() const override;
  [[nodiscard]] Duration steady() const override { return now_; }
  void sleep(Duration duration) override { now_ += duration; }

  void seek(const std::vector<InputPosition>& /*positions*/) override {}
  std::optional<Record> next(Input input) override;
  void wait() override;
  [[nodiscard]] Progress progress(Input /*input*/) const override { return {now_, {}}; }
  [[nodiscard]] std::vector<InputPosition> positions() const override {
    return {{"events", 0, taken_}};
  }

  [[nodiscard]] bool held() const override { return true; }
  void doubt() override {}
  std::shared_ptr<const Wanted> wanted() override;

  void add_node();
  void play_round();
  void answer(const Outcome& outcome);

  Duration round_;
  Duration now_{};
  PortableRandom random_{1};
  std::deque<std::string> events_;
  std::int64_t taken_ = 0;
  std::int64_t next_node_ = 0;
  std::int64_t next_job_ = 0;
  int hours_ = 0;
  std::function<void(int)> hourly_;
};

}  // namespace weir::test
