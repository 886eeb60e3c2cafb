#include "sim/scenario/collectors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weir::scenario {

Collectors::Collectors(const Scenario& scenario, std::uint64_t seed)
    : scenario_(scenario),
      random_(random_stream(seed, Stream::collectors)),
      links_(scenario.links.size()) {}

void Collectors::watch(const Network& network, double length) {
  watched_ += length;
  for (std::size_t link = 0; link < links_.size(); ++link) {
    const LinkStep& step = network.links()[link];
    links_[link].sent += step.sent * length;
    links_[link].dropped += step.dropped * length;
    links_[link].delay_seconds += step.delay * length;
    links_[link].waiting = step.waiting;
  }
}

double Collectors::noisy(double value, double noise) {
  return std::max(0.0, value * (1 + noise * random_.bell()));
}

LinkSample Collectors::sample_link(const Link& link, const Counters& counters) {
  const CollectorBehaviour& behaviour = scenario_.collectors;
  // A counter of packets cannot show a loss as fine as the model's.
  constexpr double finest_loss = 1e-9;
  const double loss =
      counters.dropped > 0 ? counters.dropped / (counters.sent + counters.dropped) : 0;
  const double used = noisy(counters.sent / watched_, behaviour.rate_noise);
  return {.name = link.name,
          .used = BitsPerSecond{std::llround(std::min(used, link.physics.rate))},
          .loss = std::min(1.0, noisy(loss < finest_loss ? 0 : loss, behaviour.delay_noise)),
          .delay = Duration{std::llround(
              1e6 * noisy(counters.delay_seconds / watched_, behaviour.delay_noise))},
          .queue = Bytes{std::llround(noisy(counters.waiting / 8, behaviour.delay_noise))}};
}

void Collectors::sample_leg(const Task& task, Leg& leg, Sample& sample) {
  const double rate =
      noisy(std::exchange(leg.moved, 0) / watched_, scenario_.collectors.rate_noise);
  if (!sample.tasks.empty() && sample.tasks.back().job == task.key) {  // It moves within a node.
    *sample.tasks.back().used += BitsPerSecond{std::llround(rate)};
  } else {
    sample.tasks.push_back({.job = task.key, .used = BitsPerSecond{std::llround(rate)}});
  }
  // A task keeps its share of a card as busy as it keeps its bandwidth.
  const Workload& workload = scenario_.workloads[task.arrival.workload];
  const double busy = std::min(1.0, rate / workload.job.demand.resources.bandwidth.real());
  for (const auto& [card, share] : leg.cards) {
    double& utilization = *sample.cards[card].utilization;
    utilization = std::min(1.0, utilization + share * busy);
  }
}

void Collectors::report(Tasks& tasks, WallTime time, std::vector<Event>& events) {
  const std::size_t shared = scenario_.nodes.size();
  std::vector<Sample> samples(shared + 1);
  for (std::size_t node = 0; node < shared; ++node) {
    samples[node].node = scenario_.nodes[node].name;
    for (const CardSpec& card : scenario_.nodes[node].cards) {
      samples[node].cards.push_back({.name = card.name, .utilization = 0.0});
    }
  }
  for (std::size_t index = 0; index < links_.size(); ++index) {
    const Link& link = scenario_.links[index];
    samples[link.node.value_or(shared)].links.push_back(
        sample_link(link, std::exchange(links_[index], {})));
  }
  for (auto& [number, task] : tasks) {
    if (task.serving) {
      sample_leg(task, *task.serving, samples[task.serving->node]);
    }
    if (task.migration) {
      sample_leg(task, task.migration->other, samples[task.migration->other.node]);
    }
  }
  for (Sample& sample : samples) {
    if (!sample.links.empty() && !random_.chance(scenario_.collectors.missed)) {
      events.push_back({.time = time, .payload = std::move(sample)});
    }
  }
  watched_ = 0;
}

}  // namespace weir::scenario
