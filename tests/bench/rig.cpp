#include "tests/bench/rig.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdio>
#include <stdexcept>

namespace weir::bench {
namespace {

constexpr std::size_t nodes_per_rack = 32;
constexpr std::size_t samples_per_tick = 1000;
constexpr Bytes gibibyte{std::int64_t{1} << 30};

NodeSpec make_node(std::size_t index) {
  NodeSpec node{.name = fmt::format("n{}", index),
                .cluster = "default",
                .labels = {{"rack", fmt::format("rack{}", index / nodes_per_rack)}},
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

Sample blank_reading(const NodeSpec& node) {
  Sample reading{.node = node.name};
  for (const LinkSpec& link : node.links) {
    reading.links.push_back({.name = link.name});
  }
  for (const CardSpec& card : node.cards) {
    reading.cards.push_back({.name = card.name});
  }
  return reading;
}

}  // namespace

void verify(bool holds, std::string_view what) {
  if (!holds) {
    throw std::runtime_error(fmt::format("the work was not done: {}", what));
  }
}

long peak_mebibytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

int run_main(int argc, char** argv, std::size_t count, std::string_view usage,
             const std::function<void(const std::vector<std::string>&)>& measure) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != count) {
      throw std::invalid_argument(fmt::format("usage: {}", usage));
    }
    measure(words);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

Event submit(std::size_t number, Milli gpu, std::int64_t cores, BitsPerSecond bandwidth,
             std::int32_t tasks, std::int32_t together) {
  JobSpec job{
      .key = {std::to_string(number)},
      .tasks = tasks,
      .min_tasks = together,
      .demand = {.resources = {.host = {.cpu = {cores * 1000}, .memory = gibibyte * cores * 4},
                               .accelerators = {gpu},
                               .bandwidth = bandwidth}}};
  if (bandwidth) {
    job.demand.max_delay = std::chrono::milliseconds{5};
  }
  return {.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}};
}

Rig::Rig(std::size_t nodes, const std::string& policy, unsigned threads)
    : engine(threads),
      replayer_(engine, {.policy = {.placement = {.policy = policy}}, .auto_ack = true},
                [this](const auto& /*tick*/, const Outcome& outcome, const Rejects& rejects) {
                  verify(rejects.count() == 0, "an event was refused");
                  observe(outcome);
                }) {
  replayer_.add(Event{.time = now_});
  for (std::size_t index = 0; index < nodes; ++index) {
    if (index % nodes_per_rack == 0) {
      const std::string rack = fmt::format("rack{}", index / nodes_per_rack);
      replayer_.add(Event{.payload = SetLink{{rack, "default", gigabit * 1600}}});
    }
    const auto node = std::make_shared<const NodeSpec>(make_node(index));
    replayer_.add(Event{.payload = SetNode{node}});
    readings.push_back(blank_reading(*node));
  }
  replayer_.flush();
  vary(1);
}

Seconds Rig::run(std::vector<Event> events) {
  return time_of([&] {
    for (Event& event : events) {
      replayer_.add(std::move(event));
    }
    replayer_.flush();
  });
}

Seconds Rig::report(std::span<const Sample> samples) {
  now_ += std::chrono::seconds{1};
  Seconds time{};
  std::vector<Event> events;
  for (const Sample& sample : samples) {
    events.push_back({.time = now_, .payload = sample});
    if (events.size() == samples_per_tick || &sample == &samples.back()) {
      time += run(std::exchange(events, {}));
    }
  }
  return time;
}

void Rig::vary(std::size_t one_in) {
  for (Sample& reading : readings) {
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
}

void Rig::observe(const Outcome& outcome) {
  for (const Decision& decision : outcome.decisions) {
    places += std::holds_alternative<Place>(decision.payload) ? 1 : 0;
    if (const auto* status = std::get_if<Status>(&decision.payload)) {
      ++statuses[status->status.state];
      last_reason = status->status.reason;
    }
  }
}

}  // namespace weir::bench
