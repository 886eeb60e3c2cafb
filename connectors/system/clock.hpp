// The machine's clocks as the live loop's Clock.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

#include "runtime/ports.hpp"

namespace weir {

/// Safe from any thread.
class SystemClock final : public Clock {
 public:
  explicit SystemClock(std::stop_token stop) : stop_(std::move(stop)) {}

  [[nodiscard]] WallTime wall() const override {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }

  [[nodiscard]] Duration steady() const override {
    return std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch());
  }

  void sleep(Duration duration) override {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait_for(lock, stop_, duration, [] { return false; });
  }

 private:
  std::stop_token stop_;
};

}  // namespace weir
