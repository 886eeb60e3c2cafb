// For scripts/bench: how many jobs of one task, and how many samples, the engine takes a second.
#include <fmt/core.h>

#include <array>

#include "tests/bench/rig.hpp"

namespace weir::bench {
namespace {

constexpr std::size_t jobs_per_node = 2;  // Of each kind; together they take 56% of the GPUs.
constexpr std::size_t jobs_per_tick = 100;
// Small fleets repeat their work, so that each measurement is long enough to time.
constexpr std::size_t least_jobs = 6000;
constexpr std::size_t least_samples = 50'000;
constexpr std::size_t one_reading_changes_in = 20;

/// Events that were handled, and the wall time that it took.
struct Rate {
  std::size_t count = 0;
  Seconds time{};

  [[nodiscard]] double per_second() const { return static_cast<double>(count) / time.count(); }
};

class Rates : public Rig {
 public:
  using Rig::Rig;

  void sample(Rate& rate) {
    vary(one_reading_changes_in);
    rate.time += report(readings);
    rate.count += readings.size();
  }

  /// Times each job from its submit to its acked `place`.
  void place(bool with_bandwidth, Rate& rate) {
    constexpr std::array<std::int64_t, 6> gpus{250, 500, 1000, 1000, 2000, 2000};
    const std::size_t last = submitted_ + (readings.size() * jobs_per_node);
    while (submitted_ < last) {
      std::vector<Event> events;
      while (submitted_ < last && events.size() < jobs_per_tick) {
        const BitsPerSecond bandwidth = gigabit * (with_bandwidth ? 2 + (pick(4) * 2) : 0);
        const Milli gpu{gpus.at(static_cast<std::size_t>(pick(gpus.size())))};
        events.push_back(submit(submitted_++, gpu, 4 + (pick(3) * 4), bandwidth));
      }
      rate.count += events.size();
      rate.time += run(std::move(events));
    }
    verify(statuses[JobState::running] == submitted_, "not every job runs");
  }

  void finish_all() {
    std::vector<Event> events;
    for (; finished_ < submitted_; ++finished_) {
      events.push_back({.payload = Finish{.job = {std::to_string(finished_)}}});
    }
    run(std::move(events));
    verify(statuses[JobState::succeeded] == finished_, "not every job ended");
  }

  /// Samples leave no decision to count, so this shows that they are heeded: once every link
  /// reports that it is full, a job that needs bandwidth must wait.
  void verify_samples_count() {
    for (Sample& reading : readings) {
      for (LinkSample& link : reading.links) {
        link.used = gigabit * 100;
      }
    }
    report(readings);
    report(readings);
    run({submit(submitted_++, whole_card, 4, gigabit * 50)});
    verify(last_reason == Reason::congested, "full links still took a job");
    verify(engine.inspect().faults.empty(), "an invariant is broken");
  }

 private:
  std::size_t submitted_ = 0;
  std::size_t finished_ = 0;
};

void measure(const std::vector<std::string>& words) {
  Rates bench(std::stoul(words[0]), words[1], static_cast<unsigned>(std::stoul(words[2])));
  Rate warm_up;
  Rate plain;
  Rate with_bandwidth;
  Rate samples;
  bench.sample(warm_up);
  bench.sample(warm_up);
  verify(warm_up.count > 0, "there are no nodes");
  while (plain.count < least_jobs) {
    bench.finish_all();
    bench.place(false, plain);
    bench.place(true, with_bandwidth);
  }
  while (samples.count < least_samples) {
    bench.sample(samples);
  }
  const long memory = peak_mebibytes();
  bench.verify_samples_count();
  fmt::print("{:.0f} {:.0f} {:.0f} {}\n", plain.per_second(), with_bandwidth.per_second(),
             samples.per_second(), memory);
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  return weir::bench::run_main(argc, argv, 3, "NODES POLICY THREADS", weir::bench::measure);
}
