// For scripts/bench: what a tick costs when nothing is dirty, when 1% of the cards are, and all.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "tests/bench/rig.hpp"

namespace weir::bench {
namespace {

constexpr std::size_t classes = 12;

template <typename Measure>
double median_microseconds(std::size_t times, Measure measure) {
  std::vector<Seconds> all(times);
  std::ranges::generate(all, measure);
  std::ranges::sort(all);
  return 1e6 * all[times / 2].count();
}

class Ticks : public Rig {
 public:
  explicit Ticks(std::size_t nodes) : Rig(nodes, std::string{placement_policies.front()}, 1) {
    report(readings);
    place_each_class();
  }

  Seconds idle() { return run({Event{}}); }

  /// Each of these cards reports another load, and then each class is placed once.
  Seconds dirty(std::vector<std::size_t> cards) {
    std::ranges::sort(cards);
    std::vector<Sample> samples;
    for (const std::size_t card : cards) {
      Sample& reading = readings[card / cards_per_node];
      if (samples.empty() || samples.back().node != reading.node) {
        samples.push_back({.node = reading.node});
      }
      CardSample& sample = reading.cards[card % cards_per_node];
      sample.utilization = sample.utilization < 0.5 ? 1 : 0;
      samples.back().cards.push_back(sample);
    }
    const Seconds time = report(samples) + place_each_class();
    // A fall counts once it is confirmed, and must not be left for the next measurement.
    report(samples);
    place_each_class();
    return time;
  }

 private:
  Seconds place_each_class() {
    std::vector<Event> submits;
    std::vector<Event> ends;
    for (std::size_t shape = 0; shape < classes; ++shape) {
      ends.push_back({.payload = Finish{.job = {std::to_string(jobs_)}}});
      submits.push_back(submit(jobs_++, whole_card, static_cast<std::int64_t>(shape + 1), {}));
    }
    const Seconds time = run(std::move(submits));
    verify(statuses[JobState::running] == jobs_, "not every job runs");
    run(std::move(ends));
    return time;
  }

  std::size_t jobs_ = 0;
};

void measure(const std::vector<std::string>& words) {
  const std::size_t nodes = std::stoul(words[0]);
  Ticks ticks(nodes);
  std::vector<std::size_t> all(nodes * cards_per_node);
  std::iota(all.begin(), all.end(), 0);
  const std::size_t few = all.size() / 100;
  PortableRandom random(2);

  const double idle = median_microseconds(1001, [&] { return ticks.idle(); });
  const double full = median_microseconds(3, [&] { return ticks.dirty(all); });
  const double together = median_microseconds(5, [&] {
    const auto first = all.begin() + static_cast<std::ptrdiff_t>(few * random.below(100));
    return ticks.dirty({first, first + static_cast<std::ptrdiff_t>(few)});
  });
  const double scattered = median_microseconds(5, [&] {
    random.shuffle(all);
    return ticks.dirty({all.begin(), all.begin() + static_cast<std::ptrdiff_t>(few)});
  });
  verify(ticks.engine.inspect().faults.empty(), "the matrix differs from a rebuild");
  fmt::print("{:.1f} {:.0f} {:.0f} {:.0f}\n", idle, full, together, scattered);
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  return weir::bench::run_main(argc, argv, 1, "NODES", weir::bench::measure);
}
