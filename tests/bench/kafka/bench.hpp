// The parts of the Kafka-to-Kafka benchmark, and what they share.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weir::bench {

using Steady = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Setup {
  std::filesystem::path weir;
  std::string broker;
  std::filesystem::path folder;  // For configurations and logs.
  /// Too little work to time, which only shows that the benchmark still runs.
  bool small = false;

  [[nodiscard]] std::size_t size(std::size_t usual, std::size_t if_small) const {
    return small ? if_small : usual;
  }
};

inline void verify(bool holds, std::string_view what) {
  if (!holds) {
    throw std::runtime_error("the work was not done: " + std::string{what});
  }
}

/// Fails a run that waits for something that is not going to come.
class Patience {
 public:
  explicit Patience(std::string_view awaited) : awaited_(awaited) {}

  void check() const {
    if (Steady::now() > end_) {
      verify(false, "still waiting for " + awaited_);
    }
  }

 private:
  std::string awaited_;
  Steady::time_point end_ = Steady::now() + std::chrono::minutes{4};
};

// Each prints its figures, and throws if the work was not done.
void measure_pods(const Setup& setup);
void measure_samples(const Setup& setup);
void measure_latency(const Setup& setup);
void measure_overload(const Setup& setup);

}  // namespace weir::bench
