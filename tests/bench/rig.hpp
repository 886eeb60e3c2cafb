// What the engine's benchmarks share: a simulated fleet, its readings, and a stopwatch.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/replayer.hpp"
#include "sim/random.hpp"

namespace weir::bench {

using Seconds = std::chrono::duration<double>;

inline constexpr std::size_t cards_per_node = 8;
inline constexpr BitsPerSecond gigabit{1'000'000'000};

/// Throws unless it holds.
void verify(bool holds, std::string_view what);

template <typename Work>
Seconds time_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

long peak_mebibytes();

/// Runs `measure` on the arguments if there are so many, and reports what it throws.
int run_main(int argc, char** argv, std::size_t count, std::string_view usage,
             const std::function<void(const std::vector<std::string>&)>& measure);

/// A job of `tasks` that each take so much, with 4 GiB for each core.
Event submit(std::size_t number, Milli gpu, std::int64_t cores, BitsPerSecond bandwidth,
             std::int32_t tasks = 1, std::int32_t together = 1);

/// One cluster. A node has 8 GPUs behind two 100G links, and 32 nodes share a 1,600G rack link.
/// Every command is acked in the next tick.
class Rig {
 public:
  Rig(std::size_t nodes, const std::string& policy, unsigned threads);

  /// As one tick, with all that follows from it.
  Seconds run(std::vector<Event> events);
  /// Each of these nodes reports once, a second after the last such call, 1,000 to a tick.
  Seconds report(std::span<const Sample> samples);
  /// One in so many of each node's readings takes a new random value.
  void vary(std::size_t one_in);
  std::int64_t pick(std::size_t bound) { return static_cast<std::int64_t>(random_.below(bound)); }

  Engine engine;
  std::vector<Sample> readings;  // Of each node, with its 2 links and 8 cards.
  std::map<JobState, std::size_t> statuses;
  Reason last_reason = Reason::none;
  std::size_t places = 0;

 private:
  void observe(const Outcome& outcome);

  Replayer replayer_;
  PortableRandom random_{1};
  WallTime now_;
};

}  // namespace weir::bench
