// One measurement for scripts/bench: a simulated fleet of a given size through the engine.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "runtime/replayer.hpp"
#include "sim/random.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t cards_per_node = 8;
constexpr std::size_t nodes_per_rack = 32;
constexpr std::size_t jobs_per_node = 2;  // Of each kind; together they take 56% of the GPUs.
constexpr std::size_t jobs_per_tick = 100;
constexpr std::size_t samples_per_tick = 1000;
// Small fleets repeat their work, so that each measurement is long enough to time.
constexpr std::size_t least_jobs = 6000;
constexpr std::size_t least_samples = 50'000;
constexpr std::size_t one_reading_changes_in = 20;
constexpr BitsPerSecond gigabit{1'000'000'000};
constexpr Bytes gibibyte{std::int64_t{1} << 30};

void verify(bool holds, std::string_view what) {
  if (!holds) {
    throw std::runtime_error(fmt::format("the work was not done: {}", what));
  }
}

NodeSpec make_node(std::size_t index) {
  NodeSpec node{.name = fmt::format("n{}", index),
                .cluster = "default",
                .resources = {.cpu = {128'000}, .memory = gibibyte * 1024},
                .links = {{"eth0", gigabit * 100}, {"eth1", gigabit * 100}}};
  for (std::size_t card = 0; card < cards_per_node; ++card) {
    node.cards.push_back(
        {.name = fmt::format("gpu{}", card),
         .model = index % 2 == 0 ? "H100" : "A100",
         .memory = gibibyte * 80,
         .path = {node.links[card % 2].name, fmt::format("rack{}", index / nodes_per_rack)}});
  }
  return node;
}

/// Events that were handled, and the wall time that it took.
struct Rate {
  std::size_t count = 0;
  Seconds time{};

  [[nodiscard]] double per_second() const { return static_cast<double>(count) / time.count(); }
};

class Bench {
 public:
  Bench(std::size_t nodes, const std::string& policy, unsigned threads)
      : engine_(threads),
        replayer_(engine_, {.policy = {.placement = {.policy = policy}}, .auto_ack = true},
                  [this](const auto& /*tick*/, const Outcome& outcome, const Rejects& rejects) {
                    verify(rejects.count() == 0, "an event was refused");
                    observe(outcome);
                  }) {
    for (std::size_t index = 0; index < nodes; ++index) {
      if (index % nodes_per_rack == 0) {
        const std::string rack = fmt::format("rack{}", index / nodes_per_rack);
        replayer_.add(Event{.payload = SetLink{{rack, "default", gigabit * 1600}}});
      }
      const auto node = std::make_shared<const NodeSpec>(make_node(index));
      replayer_.add(Event{.payload = SetNode{node}});
      readings_.push_back(first_reading(*node));
    }
    replayer_.flush();
  }

  /// One second, in which each node reports once.
  void report(Rate& rate) {
    now_ += 1s;
    std::vector<Event> events;
    for (Sample& reading : readings_) {
      vary(reading, one_reading_changes_in);
      events.push_back({.time = now_, .payload = reading});
      if (events.size() == samples_per_tick || &reading == &readings_.back()) {
        run(std::exchange(events, {}), rate);
      }
    }
  }

  /// Times each job from its submit to its acked `place`.
  void place(bool with_bandwidth, Rate& rate) {
    const std::size_t last = submitted_ + readings_.size() * jobs_per_node;
    while (submitted_ < last) {
      std::vector<Event> events;
      while (submitted_ < last && events.size() < jobs_per_tick) {
        events.push_back(next_job(with_bandwidth ? gigabit * (2 + pick(4) * 2) : BitsPerSecond{}));
      }
      run(std::move(events), rate);
    }
    verify(statuses_[JobState::running] == submitted_, "not every job runs");
  }

  void finish_all() {
    for (; finished_ < submitted_; ++finished_) {
      replayer_.add(Event{.payload = Finish{.job = {std::to_string(finished_)}}});
    }
    replayer_.flush();
    verify(statuses_[JobState::succeeded] == finished_, "not every job ended");
  }

  /// Samples leave no decision to count, so this shows that they are heeded: once every link
  /// reports that it is full, a job that needs bandwidth must wait.
  void verify_samples_count() {
    for (int second = 0; second < 2; ++second) {
      now_ += 5s;
      for (Sample reading : readings_) {
        for (LinkSample& link : reading.links) {
          link.used = gigabit * 100;
        }
        replayer_.add(Event{.time = now_, .payload = std::move(reading)});
      }
    }
    replayer_.add(next_job(gigabit * 50));
    replayer_.flush();
    verify(last_reason_ == Reason::congested, "full links still took a job");
    verify(engine_.inspect().faults.empty(), "an invariant is broken");
  }

 private:
  std::int64_t pick(std::size_t bound) { return static_cast<std::int64_t>(random_.below(bound)); }

  Sample first_reading(const NodeSpec& node) {
    Sample reading{.node = node.name};
    for (const LinkSpec& link : node.links) {
      reading.links.push_back({.name = link.name});
    }
    for (const CardSpec& card : node.cards) {
      reading.cards.push_back({.name = card.name});
    }
    vary(reading, 1);
    return reading;
  }

  void vary(Sample& reading, std::size_t one_in) {
    for (LinkSample& link : reading.links) {
      if (pick(one_in) == 0) {
        link.used = {pick(40'000) * 1'000'000};
        link.delay = Duration{100 + pick(400)};
      }
    }
    for (CardSample& card : reading.cards) {
      if (pick(one_in) == 0) {
        card.utilization = static_cast<double>(pick(100)) / 100;
      }
    }
  }

  Event next_job(BitsPerSecond bandwidth) {
    constexpr std::array<std::int64_t, 6> gpus{250, 500, 1000, 1000, 2000, 2000};
    const Milli gpu{gpus.at(random_.below(gpus.size()))};
    const std::int64_t cores = 4 + pick(3) * 4;
    JobSpec job{
        .key = {std::to_string(submitted_++)},
        .demand = {.resources = {.host = {.cpu = {cores * 1000}, .memory = gibibyte * cores * 4},
                                 .bandwidth = bandwidth}}};
    job.demand.resources.of(CardKind::gpu) = gpu;
    if (bandwidth) {
      job.demand.max_delay = 5ms;
    }
    return {.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}};
  }

  void run(std::vector<Event> events, Rate& rate) {
    const auto start = std::chrono::steady_clock::now();
    for (Event& event : events) {
      replayer_.add(std::move(event));
    }
    replayer_.flush();
    rate.time += std::chrono::steady_clock::now() - start;
    rate.count += events.size();
  }

  void observe(const Outcome& outcome) {
    for (const Decision& decision : outcome.decisions) {
      if (const auto* status = std::get_if<Status>(&decision.payload)) {
        ++statuses_[status->status.state];
        last_reason_ = status->status.reason;
      }
    }
  }

  Engine engine_;
  Replayer replayer_;
  PortableRandom random_{1};
  std::vector<Sample> readings_;
  WallTime now_;
  std::size_t submitted_ = 0;
  std::size_t finished_ = 0;
  std::map<JobState, std::size_t> statuses_;
  Reason last_reason_ = Reason::none;
};

long peak_mebibytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

void measure(std::size_t nodes, const std::string& policy, unsigned threads) {
  Bench bench(nodes, policy, threads);
  Rate warm_up;
  Rate plain;
  Rate with_bandwidth;
  Rate samples;
  bench.report(warm_up);
  bench.report(warm_up);
  while (plain.count < least_jobs) {
    bench.finish_all();
    bench.place(false, plain);
    bench.place(true, with_bandwidth);
  }
  while (samples.count < least_samples) {
    bench.report(samples);
  }
  const long memory = peak_mebibytes();
  bench.verify_samples_count();
  fmt::print("{:.0f} {:.0f} {:.0f} {}\n", plain.per_second(), with_bandwidth.per_second(),
             samples.per_second(), memory);
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != 3 || std::stoi(words[0]) < 1 || std::stoi(words[2]) < 1 ||
        std::ranges::count(weir::placement_policies, words[1]) == 0) {
      throw std::invalid_argument("usage: weir_bench NODES POLICY THREADS");
    }
    weir::measure(std::stoul(words[0]), words[1], static_cast<unsigned>(std::stoi(words[2])));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir_bench: %s\n", error.what());
    return 1;
  }
}
