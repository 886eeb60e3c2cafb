#include "tests/engine/workload.hpp"

#include <algorithm>
#include <utility>

namespace weir::test {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t node_count = 12;
constexpr std::int64_t rack_count = 4;
constexpr std::int64_t giga = 1'000'000'000;

std::string numbered(const std::string& stem, std::int64_t number) {
  return stem + std::to_string(number);
}

JobKey job_key(std::int64_t number) {
  return {numbered("job", number), number % 2 == 0 ? "" : "1"};
}

std::vector<std::string> reporting_nodes(std::uint64_t seed) {
  std::vector<std::string> names;
  for (std::int64_t number = 2; number < node_count && seed % 4 >= 2; ++number) {
    names.push_back(numbered("n", number));
  }
  return names;
}

}  // namespace

Workload::Workload(std::uint64_t seed, const std::string& placement_policy, bool shared)
    : random_(seed), restless_(seed % 2 == 1), reporters_(seed, reporting_nodes(seed)) {
  policy_.placement = {.policy = placement_policy,
                       .ack_timeout = 8s,
                       .remember_ended = 40s,
                       .max_waiting_jobs = 40,
                       .tasks_per_tick = chance(25) ? 3 : 1000};
  policy_.channel.stale_after = 30s;
  policy_.channel.overhead = chance(30) ? 0.05 : 0;
  policy_.channel.isolation_loss = chance(30) ? 0.1 : 0;
  policy_.migration = {.interval = 2s, .step_timeout = 6s, .cooldown = 5s, .drain_releases = 2};
  policy_.reconciliation = {.grace = 3s, .suspect_after = 7s, .lost_after = 14s};
  policy_.service_classes = {{"gold", 3ms, 0.01, 5, 0.25}};
  clusters_ = 1 + below(2);
  if (shared) {
    teams_.emplace(seed);
  }
  now_.wall = WallTime{1'800'000'000s};
}

std::shared_ptr<Tick> Workload::next_tick() {
  const Duration step = any<Duration>({0ms, 50ms, 300ms, 1s, 1s, 4s});
  now_ = {now_.wall + step, now_.engine + step, now_.metrics + (chance(90) ? step : 0s)};
  auto tick = std::make_shared<Tick>(Tick{.number = ++ticks_, .now = now_});
  if (ticks_ == 1) {
    tick->policy = policy_;
    for (std::int64_t number = 0; number < node_count; ++number) {
      tick->events.push_back({.payload = node(number)});
    }
    for (std::int64_t rack = 0; rack < rack_count; ++rack) {
      tick->events.push_back(
          {.payload = SetLink{{numbered("rack", rack), cluster_of(rack), {40 * giga}}}});
    }
  }
  for (std::int64_t count = below(9); count > 0; --count) {
    Event made = restless_ && chance(90) ? restless_event() : event();
    if (chance(30)) {
      made.time = now_.wall - 1s * below(4);
    }
    // A jump counts only at its second sample, so collectors often say the same again.
    if (std::holds_alternative<Sample>(made.payload) && chance(50)) {
      tick->events.push_back({now_.wall - 5s, made.payload});
      tick->events.push_back({now_.wall - 300ms, made.payload});
    }
    tick->events.push_back(past_.emplace_back(std::move(made)));
  }
  while (!commands_.empty() && chance(restless_ ? 92 : 80)) {
    tick->events.push_back(past_.emplace_back(answer()));
    std::swap(tick->events.back(),
              tick->events[static_cast<std::size_t>(below(std::ssize(tick->events)))]);
  }
  if (teams_) {
    teams_->vary(*tick);
  }
  reporters_.report(*tick, false);
  return tick;
}

std::shared_ptr<Tick> Workload::calm_tick() {
  now_ = {now_.wall + 3s, now_.engine + 3s, now_.metrics + 3s};
  auto tick = std::make_shared<Tick>(Tick{.number = ++ticks_, .now = now_});
  for (const Decision& command : std::exchange(commands_, {})) {
    tick->events.push_back({.payload = Ack{command.id}});
  }
  for (std::int64_t cluster = 0; cluster < clusters_; ++cluster) {
    NodeSpec spec{numbered("giant", cluster),
                  cluster_of(cluster),
                  {{"zone", "a"}},
                  {{giga}, {giga * 100'000}, {{"iops", {giga}}}},
                  {{"eth0", {giga * 100'000}}},
                  {{.name = "nic0", .kind = CardKind::nic, .model = "A10", .queues = 10'000}}};
    for (std::int64_t card = 0; card < 255; ++card) {
      spec.cards.push_back({numbered("card", card),
                            card < 215 ? CardKind::gpu : CardKind::fpga,
                            "A10",
                            "",
                            {80 * giga}});
    }
    tick->events.push_back({.payload = SetNode{std::make_shared<NodeSpec>(std::move(spec))}});
  }
  const auto quiet = [](std::string name) {
    return LinkSample{std::move(name), BitsPerSecond{}, 0, 100us, std::nullopt, Bytes{}};
  };
  for (std::int64_t number = 0; number < node_count; ++number) {
    tick->events.push_back({.payload = Sample{numbered("n", number), {quiet("eth0")}}});
    tick->events.push_back({.payload = Sample{{}, {quiet(numbered("rack", number % rack_count))}}});
  }
  tick->events.push_back({.payload = PauseMigration{false}});
  reporters_.report(*tick, true);
  return tick;
}

void Workload::see(const Outcome& outcome) {
  reporters_.see(outcome);
  for (const Decision& decision : outcome.decisions) {
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      places_.push_back(*place);
      commands_.push_back(decision);
    } else if (std::holds_alternative<Release>(decision.payload) ||
               std::holds_alternative<Migrate>(decision.payload)) {
      commands_.push_back(decision);
    }
  }
  if (places_.size() > 40) {
    places_.erase(places_.begin(), places_.end() - 40);
  }
}

Event Workload::event() {
  const std::int64_t roll = below(100);
  const std::int64_t rack = below(rack_count);
  if (roll < 20) {
    return {.payload = job(job_key(++jobs_))};
  }
  if (roll < 32 && !places_.empty()) {
    const Place& place = any(places_);
    return {.payload = Finish{place.job->key, place.attempt.task, place.attempt.attempt,
                              chance(20) ? "crashed" : ""}};
  }
  if (roll < 40) {
    return {.payload = Finish{.job = recent_job(),
                              .attempt = chance(20) ? std::optional{1} : std::nullopt}};
  }
  if (roll < 44) {
    return {.payload = Cancel{recent_job()}};
  }
  if (roll < 47) {
    return {.payload = job(recent_job())};
  }
  if (roll < 51) {
    return {.payload = node(below(node_count))};
  }
  if (roll < 52) {
    return {.payload = RemoveNode{numbered("n", below(node_count))}};
  }
  if (roll < 54) {
    return {.payload =
                SetLink{{numbered("rack", rack), cluster_of(rack), {(8 + below(50)) * giga}}}};
  }
  if (roll < 55 && chance(50)) {
    return {.payload = RemoveLink{numbered("rack", rack)}};
  }
  if (roll < 58) {
    return {.payload =
                Drain{numbered("n", below(node_count)), chance(50) ? "gpu0" : "", chance(60)}};
  }
  if (roll < 59) {
    return {.payload = PauseMigration{chance(25)}};
  }
  if (roll < 65 && !past_.empty()) {
    return any(past_);
  }
  return {.payload = sample()};
}

Event Workload::restless_event() {
  const std::int64_t roll = below(100);
  const std::int64_t number = below(node_count);
  const std::string name = numbered("n", number);
  if (roll < 12) {
    JobSpec spec{.key = job_key(++jobs_), .migratable = true};
    spec.demand.resources = {.accelerators = {Milli{300}}, .bandwidth = {giga}};
    spec.demand.max_delay = 5ms;
    return {.payload = Submit{std::make_shared<JobSpec>(std::move(spec))}};
  }
  if (roll < 55) {
    return {.payload = Drain{name, "", roll >= 24}};
  }
  if (roll < 62) {
    return {.payload = node(number)};
  }
  Sample mended{
      .node = name, .links = {{"eth0", {}, {}, chance(25) ? 9ms : 1ms, true}}, .healthy = true};
  for (std::int64_t card = 0; card < 4; ++card) {
    mended.cards.push_back({numbered("gpu", card), {}, true});
  }
  return {.payload = std::move(mended)};
}

Event Workload::answer() {
  const auto command = commands_.begin() + below(std::ssize(commands_));
  if (const auto* migrate = std::get_if<Migrate>(&command->payload);
      migrate != nullptr && chance(22)) {
    return strike(*migrate);
  }
  const Ack ack{command->id, chance(12) ? "refused" : "", chance(8)};
  if (!ack.pending) {
    commands_.erase(command);
  }
  return chance(8) ? Event{.payload = Ping{"lost ack"}} : Event{.payload = ack};
}

/// Something that happens to a migration's task, or at one of its ends, before the step is
/// answered.
Event Workload::strike(const Migrate& migrate) {
  const std::int64_t roll = below(blows);
  strikes_.emplace(migrate.step, roll);
  const Placement& end = roll % 2 == 0 ? migrate.move->from : migrate.move->to;
  if (roll == 0) {
    return {.payload = Finish{migrate.job->key, migrate.move->source.task}};
  }
  if (roll == 1) {
    return {.payload = Cancel{migrate.job->key}};
  }
  if (roll < 4) {
    return {.payload = RemoveNode{end.node}};
  }
  if (end.cards.empty()) {
    return {.payload = Sample{.node = end.node, .healthy = false}};
  }
  return {.payload = Sample{.node = end.node, .cards = {{end.cards.front().name, {}, false}}}};
}

std::string Workload::cluster_of(std::int64_t number) const {
  return numbered("c", number % rack_count % clusters_);
}

/// Most nodes are alike, so that they share cells.
SetNode Workload::node(std::int64_t number) {
  const bool odd = chance(35);
  NodeSpec spec{.name = numbered("n", number),
                .cluster = cluster_of(number),
                .labels = {{"zone", number % 2 == 0 ? "a" : "b"}},
                .resources = {{odd ? 4000 + 1000 * below(12) : 16'000}, {64 * giga}},
                .links = {{"eth0", {(odd && chance(30) ? 6 : 25) * giga}}}};
  if (number % 3 == 0 && chance(90)) {
    spec.resources.named["iops"] = {1'000'000};
  }
  std::vector<std::string> path{"eth0", numbered("rack", number % rack_count)};
  for (std::int64_t card = odd ? below(4) : 3; card >= 0; --card) {
    spec.cards.push_back({.name = numbered("gpu", card),
                          .kind = odd && chance(20) ? CardKind::fpga : CardKind::gpu,
                          .model = number % 4 == 0 ? "T4" : "A10",
                          .uuid = odd && chance(20) ? "new" : "old",
                          .memory = {(odd ? 8 : 16) * giga},
                          .path = odd && chance(20) ? std::vector<std::string>{} : path});
    if (odd && chance(30)) {
      spec.links.push_back({numbered("pcie", card), {16 * giga}});
      spec.cards.back().path.push_back(numbered("pcie", card));
    }
  }
  if (!odd || chance(50)) {
    spec.cards.push_back({.name = "nic0", .kind = CardKind::nic, .queues = 8, .path = path});
  }
  return {std::make_shared<NodeSpec>(std::move(spec))};
}

Submit Workload::job(JobKey key) {
  JobSpec spec{.key = std::move(key),
               .priority = static_cast<std::int32_t>(below(3)),
               .tasks = any<std::int32_t>({1, 1, 1, 2, 3, 6})};
  spec.min_tasks = chance(20) ? 1 + static_cast<std::int32_t>(below(spec.tasks)) : 1;
  Resources& resources = spec.demand.resources;
  resources.host = {{any<std::int64_t>({0, 1000, 6000})}, {any<std::int64_t>({0, 20 * giga})}};
  resources.of(chance(7) ? CardKind::fpga
                         : CardKind::gpu) = {any<std::int64_t>({0, 300, 500, 1000, 1000, 2000})};
  resources.bandwidth = {any<std::int64_t>({0, 0, 3, 9}) * giga};
  resources.gpu_memory = {chance(15) ? 7 * giga : 0};
  resources.queues = chance(15) ? 3 : 0;
  if (chance(10)) {
    resources.host.named["iops"] = {600'000};
  }
  if (chance(15)) {
    spec.demand.models = {"A10"};
  }
  if (chance(15)) {
    spec.demand.selector = {{"zone", "a"}};
  }
  if (chance(25)) {
    spec.demand.max_delay = any<Duration>({2ms, 10ms});
  }
  if (chance(8)) {
    spec.demand.max_loss = 0.01;
  }
  spec.migratable = restless_ || chance(75);
  spec.kind = jobs_ % 3 == 0 ? JobKind::service : JobKind::batch;
  spec.preemptible = spec.kind == JobKind::batch;
  spec.service_class = chance(15) ? "gold" : "";
  if (chance(40)) {
    spec.max_wait = any<Duration>({0s, 5s, 20s});
  }
  return {std::make_shared<JobSpec>(std::move(spec))};
}

Sample Workload::sample() {
  if (chance(25)) {
    return {.links = {link_sample(numbered("rack", below(rack_count)), 30)}};
  }
  Sample made{.node = numbered("n", below(node_count)), .links = {link_sample("eth0", 26)}};
  if (chance(50) && !places_.empty()) {
    const Place& place = any(places_);
    made.node = place.placement.node;
    made.tasks.push_back({place.job->key, place.attempt.task, BitsPerSecond{below(10) * giga}});
  }
  for (std::int64_t card = 0; card < 4; ++card) {
    made.cards.push_back({numbered("gpu", card), any<double>({0, 0, 0, 0.5, 0.9}), chance(97)});
  }
  if (chance(30)) {
    made.cpu_used = Milli{1000 * below(10)};
    made.memory_used = Bytes{below(40) * giga};
  }
  made.healthy = chance(97);
  return made;
}

LinkSample Workload::link_sample(std::string name, std::int64_t most_gigabits) {
  LinkSample link{.name = std::move(name), .healthy = chance(97)};
  if (chance(85)) {
    link.used = BitsPerSecond{below(most_gigabits) * giga};
    link.delay = 100us * below(chance(25) ? 120 : 16);
    link.queue = Bytes{chance(10) ? below(20'000'000) : 0};
    link.loss = chance(15) ? 0.02 : 0.0001;
  }
  return link;
}

JobKey Workload::recent_job() {
  return job_key(std::max<std::int64_t>(jobs_ - below(30), 1));
}

}  // namespace weir::test
