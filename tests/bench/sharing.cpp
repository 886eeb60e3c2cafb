// For scripts/bench-sharing: the time of a tick that frees one card of a full, simulated fleet.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <stdexcept>
#include <string>
#include <vector>

#include "actors/engine.hpp"
#include "sim/random.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Microseconds = std::chrono::duration<double, std::micro>;

constexpr std::size_t cards_per_node = 8;
constexpr std::size_t timed_ticks = 1000;
constexpr Duration tick_interval = 100ms;

struct Size {
  std::size_t nodes = 0;
  std::size_t pools = 0;
  std::size_t waiting = 0;
};

class FullFleet {
 public:
  /// The pools are all children of the root, which is the dearest shape for choosing between them.
  explicit FullFleet(Size size) : size_(size) {
    std::vector<Event> events;
    for (std::size_t index = 0; index < size.nodes; ++index) {
      NodeSpec node{fmt::format("n{}", index), "default", {}, {{128'000}, {std::int64_t{1} << 40}}};
      for (std::size_t card = 0; card < cards_per_node; ++card) {
        node.cards.push_back({fmt::format("gpu{}", card)});
      }
      events.push_back({.payload = SetNode{std::make_shared<NodeSpec>(std::move(node))}});
    }
    for (std::size_t card = 0; card < size.nodes * cards_per_node; ++card) {
      events.push_back(job(card % size.pools, 1));
    }
    settle(std::move(events));
    std::vector<Event> backlog;
    for (std::size_t count = 0; count < size.waiting; ++count) {
      backlog.push_back(job(count % size.pools, std::int64_t{1} << std::max(pick(6) - 2, 0)));
    }
    settle(std::move(backlog));
    // Long enough for evictions to even the pools out, and for large jobs to get their holds.
    for (int second = 0; second < 120; ++second) {
      now_ += 1s;
      settle({});
    }
  }

  /// Ends one one-card job, and times that tick alone. Acks and a new job follow in later ticks.
  double free_one_card() {
    now_ += tick_interval;
    const auto victim = running_.begin() + pick(running_.size());
    std::vector<Event> events{{.payload = Finish{*victim}}};
    running_.erase(victim);
    const std::size_t before = places_;
    const auto start = std::chrono::steady_clock::now();
    const Outcome outcome = step(std::move(events));
    const Microseconds time = std::chrono::steady_clock::now() - start;
    answer(outcome);
    refilled_ += places_ > before ? 1 : 0;
    settle({job(random_.below(size_.pools), 1)});
    return time.count();
  }

  void verify() {
    if (refilled_ < timed_ticks * 9 / 10 ||
        submitted_ - places_ + evictions_ < size_.waiting * 9 / 10 ||
        !engine_.inspect().faults.empty()) {
      throw std::runtime_error(
          fmt::format("the work was not done: {} cards were given out again", refilled_));
    }
  }

 private:
  std::int32_t pick(std::size_t bound) { return static_cast<std::int32_t>(random_.below(bound)); }

  static std::string pool_name(std::size_t pool) { return fmt::format("/team{:05}", pool); }

  [[nodiscard]] Policy policy() const {
    Policy policy;
    const std::size_t reserved = size_.nodes * cards_per_node / size_.pools / 2;
    for (std::size_t pool = 0; pool < size_.pools; ++pool) {
      policy.pools.push_back(
          {pool_name(pool), {{"gpu", reserved * 1000}}, {}, static_cast<double>(1 + (pool % 3))});
    }
    return policy;
  }

  Event job(std::size_t pool, std::int64_t cards) {
    JobSpec spec{.key = {std::to_string(submitted_++)}, .pool = pool_name(pool)};
    spec.demand.resources = {{{cards * 8000}, {cards << 35}}, {whole_card * cards}};
    return {.payload = Submit{std::make_shared<JobSpec>(std::move(spec))}};
  }

  Outcome step(std::vector<Event> events) {
    ++ticks_;
    return engine_.step(
        std::make_shared<Tick>(Tick{.number = ticks_,
                                    .now = {WallTime{now_.time_since_epoch()}, now_, now_},
                                    .policy = ticks_ == 1 ? std::optional{policy()} : std::nullopt,
                                    .events = std::move(events)}));
  }

  void answer(const Outcome& outcome) {
    for (const Decision& decision : outcome.decisions) {
      if (const auto* place = std::get_if<Place>(&decision.payload)) {
        ++places_;
        if (place->placement.cards.size() == 1) {
          running_.push_back(place->job->key);
        }
      } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
        ++evictions_;
        std::erase(running_, release->job);
      } else {
        continue;
      }
      acks_.push_back({.payload = Ack{decision.id}});
    }
    busy_ = outcome.wakeup.at_once;
  }

  void settle(std::vector<Event> events) {
    answer(step(std::move(events)));
    while (busy_ || !acks_.empty()) {
      answer(step(std::exchange(acks_, {})));
    }
  }

  Size size_;
  Engine engine_;
  PortableRandom random_{1};
  EngineTime now_;
  std::uint64_t ticks_ = 0;
  std::deque<JobKey> running_;  // The jobs of one card.
  std::vector<Event> acks_;
  bool busy_ = false;
  std::size_t submitted_ = 0;
  std::size_t places_ = 0;
  std::size_t evictions_ = 0;
  std::size_t refilled_ = 0;
};

void measure(Size size) {
  FullFleet fleet(size);
  std::vector<double> times(timed_ticks);
  std::ranges::generate(times, [&] { return fleet.free_one_card(); });
  fleet.verify();
  std::ranges::sort(times);
  fmt::print("{:.0f} {:.0f} {:.0f} {:.0f}\n", times[timed_ticks / 2], times[timed_ticks * 95 / 100],
             times[timed_ticks * 99 / 100], times.back());
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != 3 || std::stoi(words[0]) < 200 || std::stoi(words[1]) < 1 ||
        std::stoi(words[2]) < 1) {
      throw std::invalid_argument(
          "usage: weir_bench_sharing NODES POOLS WAITING, with 200 nodes or more");
    }
    weir::measure({std::stoul(words[0]), std::stoul(words[1]), std::stoul(words[2])});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir_bench_sharing: %s\n", error.what());
    return 1;
  }
}
