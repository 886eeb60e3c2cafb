#include "tests/engine/tenants.hpp"

#include <algorithm>
#include <array>

namespace weir::test {

int Tenants::Task::gpus() const {
  return gpus_of(*job);
}

Tenants::Tenants(std::uint64_t seed, bool mixed) : random_(seed) {
  int gpus = 0;
  for (int number = 3 + below(4); number > 0; --number) {
    NodeSpec node{"n" + std::to_string(number),
                  seed % 4 == 3 && number % 2 == 0 ? "west" : "east",
                  {},
                  {{96'000}}};
    for (int card = 4 + (4 * below(2)); card > 0; --card) {
      node.cards.push_back({"gpu" + std::to_string(card)});
    }
    gpus += nodes[node.name] = static_cast<int>(node.cards.size());
    coming_.emplace(now, Event{.payload = SetNode{std::make_shared<NodeSpec>(std::move(node))}});
  }
  add_pools(gpus);
  policy.preemption.victims = victim_policies.at(seed % 2);
  for (int count = 0; count < 50; ++count) {
    add_job(now + std::chrono::seconds{below(420)}, mixed);
  }
}

void Tenants::add_pools(int gpus) {
  const auto cards = [](int count) { return Amounts{{"gpu", count * 1000}}; };
  for (const std::string top : {"/a", "/b", "/c"}) {
    const int reserved = below(1 + (gpus / 3));
    const int first = below(1 + reserved);
    policy.pools.push_back({top, cards(reserved),
                            below(3) == 0 ? cards(reserved + below(8)) : Amounts{},
                            1.0 * below(4)});
    if (top != "/c") {
      policy.pools.push_back(
          {top + "/x", cards(first), below(3) == 0 ? cards(first + below(6)) : Amounts{}});
      policy.pools.push_back({top + "/y", cards(below(1 + reserved - first)), {}, 1.0 + below(2)});
    }
  }
}

void Tenants::add_job(EngineTime time, bool mixed) {
  constexpr std::array pools{"/a/x", "/a/y", "/b/x", "/b/y", "/c", "/a"};
  JobSpec job{.key = {"job" + std::to_string(++submitted_)},
              .pool = pools.at(random_() % pools.size()),
              .priority = below(3),
              .tasks = below(2) == 0 ? 1 : 1 + below(4),
              .preemptible = below(8) > 0};
  job.min_tasks = below(2) == 0 ? 1 + below(job.tasks) : 1;
  job.demand.resources = {{{1000}}, {Milli{1000 << std::max(below(4) - 1, 0)}}};
  if (mixed) {
    job.demand.resources.host.cpu = {12'000 << below(3)};
    job.demand.resources.of(CardKind::gpu).count *= below(2);
  }
  coming_.emplace(time, Event{.payload = Submit{std::make_shared<JobSpec>(job)}});
}

std::shared_ptr<Tick> Tenants::next_tick(const Wakeup& wakeup) {
  const EngineTime due = wakeup.at_once ? now : wakeup.engine.value_or(EngineTime::max());
  now = std::min(due, coming_.empty() ? EngineTime::max() : coming_.begin()->first);
  if (now == EngineTime::max()) {
    return nullptr;
  }
  auto tick = std::make_shared<Tick>(
      Tick{.number = ++ticks_, .now = {WallTime{now.time_since_epoch()}, now, now}});
  if (ticks_ == 1) {
    tick->policy = policy;
  }
  while (!coming_.empty() && coming_.begin()->first <= now) {
    Event event = std::move(coming_.extract(coming_.begin()).mapped());
    // Only a job that runs whole ends, so that no eviction is for a job that has gone.
    const auto* finish = std::get_if<Finish>(&event.payload);
    if (finish == nullptr || (jobs.contains(finish->job.name) &&
                              live(jobs.at(finish->job.name)) == jobs.at(finish->job.name).tasks)) {
      take(tick->events.emplace_back(std::move(event)));
    }
  }
  return tick;
}

void Tenants::take(const Event& event) {
  if (const auto* submit = std::get_if<Submit>(&event.payload)) {
    jobs[submit->job->key.name] = *submit->job;
  } else if (const auto* finish = std::get_if<Finish>(&event.payload)) {
    std::erase_if(tasks, [&](const auto& entry) {
      return entry.first.first == finish->job.name && !entry.second.released;
    });
    jobs.at(finish->job.name).tasks = 0;
  } else if (const auto* ack = std::get_if<Ack>(&event.payload);
             ack != nullptr && releases_.contains(ack->decision)) {
    tasks.erase(releases_.at(ack->decision));
  }
}

void Tenants::see(const Decision& decision) {
  if (const auto* place = std::get_if<Place>(&decision.payload)) {
    const JobKey& job = place->job->key;
    tasks[{job.name, place->attempt}] = {&jobs.at(job.name), place->placement.node, now};
    coming_.emplace(now, Event{.payload = Ack{decision.id}});
    if (const EngineTime end = now + std::chrono::seconds{10 + below(300)};
        end < EngineTime{busy_time}) {
      coming_.emplace(end, Event{.payload = Finish{job}});
    }
  } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
    tasks.at(releases_[decision.id] = {release->job.name, release->attempt}).released = true;
    coming_.emplace(now + (release->grace * below(4) / 3), Event{.payload = Ack{decision.id}});
  }
}

int Tenants::live(const JobSpec& job) const {
  return static_cast<int>(std::ranges::count_if(tasks, [&](const auto& entry) {
    return entry.second.job == &job && !entry.second.released;
  }));
}

}  // namespace weir::test
