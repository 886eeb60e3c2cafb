// Seeded properties of pools and preemption, judged by books that share no code with the core.
#include <functional>

#include "tests/engine/auditor.hpp"
#include "tests/engine/support.hpp"
#include "tests/engine/tenants.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Task = Tenants::Task;

/// Each `on_decision` is called before the world takes the decision in.
struct Observers {
  std::function<void(const Decision&)> on_decision = [](const Decision&) {};
  std::function<void()> on_tick = [] {};
};

void run_world(Tenants& world, const Observers& observers) {
  Engine engine;
  Auditor auditor;
  Wakeup wakeup;
  while (const auto tick = world.next_tick(wakeup)) {
    BOOST_REQUIRE_MESSAGE(tick->number < 3000, "it never comes to rest");
    const Outcome outcome = engine.step(tick);
    auditor.check(*tick, outcome);
    for (const Decision& decision : outcome.decisions) {
      observers.on_decision(decision);
      world.see(decision);
    }
    observers.on_tick();
    wakeup = outcome.wakeup;
  }
}

const Release* eviction_in(const Decision& decision) {
  const auto* release = std::get_if<Release>(&decision.payload);
  return release != nullptr && release->cause == ReleaseCause::preempted ? release : nullptr;
}

bool stays(const Task& task) {
  return !task.released;
}

/// Whether the job's next tasks are within the reservation of its pool, and of each above it.
bool is_owed(const Tenants& world, const JobSpec& job, int tasks) {
  const auto has_room = [&](const PoolSpec& pool) {
    return !pool_within(job.pool, pool.path) ||
           world.gpus_in(pool.path, stays) + (tasks * gpus_of(job)) <= gpus_of(pool.reservation);
  };
  return job.pool != "/a" && std::ranges::all_of(world.policy.pools, has_room);
}

/// A simple search for room: it takes only single tasks, whose top-level pool is another and
/// borrows, as does their own.
bool could_fit(const Tenants& world, const JobSpec& job, int tasks, const std::string& node) {
  std::map<std::string, int> used;
  for (const PoolSpec& pool : world.policy.pools) {
    used[pool.path] = world.gpus_in(pool.path, stays);
  }
  int free = world.nodes.at(node);
  for (const auto& [key, task] : world.tasks) {
    const auto borrows = [&, &task = task](const PoolSpec& pool) {
      return !pool_within(task.job->pool, pool.path) ||
             (!pool_within(job.pool, pool.path) && used[pool.path] > gpus_of(pool.reservation));
    };
    if (task.node != node) {
      continue;
    }
    if (task.released || !task.job->preemptible || task.job->min_tasks > 1 ||
        !std::ranges::all_of(world.policy.pools, borrows)) {
      free -= task.gpus();
      continue;
    }
    for (auto& [pool, gpus] : used) {
      gpus -= pool_within(task.job->pool, pool) ? task.gpus() : 0;
    }
  }
  return free >= tasks * gpus_of(job);
}

BOOST_AUTO_TEST_SUITE(sharing)

BOOST_DATA_TEST_CASE(no_limit_is_exceeded_and_pinned_work_never_borrows, seeds(10), seed) {
  Tenants world(seed);
  run_world(world, {.on_tick = [&] {
              for (const PoolSpec& pool : world.policy.pools) {
                const int booked = world.gpus_in(pool.path, [](const Task&) { return true; });
                const int pinned = world.gpus_in(
                    pool.path, [](const Task& task) { return !task.job->preemptible; });
                BOOST_REQUIRE_LE(booked, gpus_of(pool.limit).value_or(booked));
                BOOST_REQUIRE_LE(pinned, gpus_of(pool.reservation).value());
              }
            }});
}

BOOST_DATA_TEST_CASE(no_gang_runs_in_part, seeds(10), seed) {
  Tenants world(100 + seed);
  run_world(world, {.on_tick = [&] {
              for (const auto& [name, job] : world.jobs) {
                BOOST_REQUIRE_MESSAGE(world.live(job) == 0 || world.live(job) >= job.min_tasks,
                                      name);
              }
            }});
}

/// The job that a task is evicted for is placed by the time that the grace is over.
BOOST_DATA_TEST_CASE(no_eviction_is_wasted_or_early, seeds(10), seed) {
  Tenants world(200 + seed);
  const PreemptionPolicy& policy = world.policy.preemption;
  std::map<std::string, EngineTime> promised;
  int evictions = 0;
  const auto on_decision = [&](const Decision& decision) {
    if (const Release* release = eviction_in(decision)) {
      const Task& victim = world.tasks.at({release->job.name, release->attempt});
      BOOST_REQUIRE(victim.job->preemptible && world.now - victim.since >= policy.min_runtime);
      promised.try_emplace(release->message.substr(4, release->message.find(':') - 4), world.now);
      ++evictions;
    } else if (const auto* place = std::get_if<Place>(&decision.payload)) {
      promised.erase(place->job->key.name);
    }
  };
  run_world(world, {on_decision, [&] {
                      for (const auto& [job, time] : promised) {
                        BOOST_REQUIRE_MESSAGE(world.now <= time + policy.grace,
                                              job << " at " << to_text(time.time_since_epoch()));
                      }
                    }});
  BOOST_TEST(promised.empty());
  BOOST_TEST(evictions > 0);
}

BOOST_DATA_TEST_CASE(a_demanded_reservation_is_met_in_time_where_it_can_fit, seeds(10), seed) {
  Tenants world(300 + seed);
  const PreemptionPolicy& policy = world.policy.preemption;
  std::map<std::string, EngineTime> owed_since;
  const auto on_decision = [&](const Decision& decision) {
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      owed_since.erase(place->job->key.name);
    }
  };
  run_world(world,
            {on_decision, [&] {
               for (const auto& [name, since] : owed_since) {
                 BOOST_REQUIRE_MESSAGE(
                     world.now <= since + policy.interval + policy.min_runtime + policy.grace,
                     name << " is owed since " << to_text(since.time_since_epoch()));
               }
               for (const auto& [name, job] : world.jobs) {
                 const int tasks = std::max(job.min_tasks - world.live(job), 1);
                 // A gang that has begun is tied to its cluster.
                 const bool waits =
                     world.live(job) < job.tasks && (job.min_tasks == 1 || world.live(job) == 0);
                 if (waits && is_owed(world, job, tasks) &&
                     std::ranges::any_of(world.nodes, [&, &job = job](const auto& node) {
                       return could_fit(world, job, tasks, node.first);
                     })) {
                   owed_since.try_emplace(name, world.now);
                 } else {
                   owed_since.erase(name);
                 }
               }
             }});
  BOOST_TEST(owed_since.empty());
}

/// `run_world` returns only once the engine asks for no more ticks.
BOOST_DATA_TEST_CASE(with_constant_demand_evictions_stop, seeds(20), seed) {
  Tenants world(400 + seed, seed % 3 > 0);
  EngineTime last;
  run_world(world, {.on_decision = [&](const Decision& decision) {
              last = eviction_in(decision) != nullptr ? world.now : last;
            }});
  BOOST_TEST((last > EngineTime{} && last < EngineTime{Tenants::busy_time + 10min}));
}

Event core_job(const std::string& name, const std::string& pool = "/a") {
  JobSpec job{.key = {name}, .pool = pool};
  job.demand.resources.host.cpu = {1000};
  return {.payload = Submit{std::make_shared<JobSpec>(job)}};
}

Event eight_cores() {
  return {.payload = SetNode{std::make_shared<NodeSpec>(NodeSpec{"n1", "default", {}, {{8000}}})}};
}

template <class Payload>
std::vector<Payload> all_of_kind(const Outcome& outcome) {
  std::vector<Payload> found;
  for (const Decision& decision : outcome.decisions) {
    if (const auto* payload = std::get_if<Payload>(&decision.payload)) {
      found.push_back(*payload);
    }
  }
  return found;
}

std::string placed_in(const Outcome& outcome) {
  std::string names;
  for (const Place& place : all_of_kind<Place>(outcome)) {
    names += place.job->key.name + ";";
  }
  return names;
}

/// Kueue's report 1654.
BOOST_AUTO_TEST_CASE(jobs_that_finished_before_a_restart_hold_no_quota_and_stay_finished) {
  const std::vector<Tick> ticks{
      {.number = 1,
       .policy = Policy{.pools = {{"/a", {}, {{"cpu", 2000}}}}},
       .events = {eight_cores(), core_job("one"), core_job("two")}},
      {.number = 2, .events = {{.payload = Ack{{1, 0}}}, {.payload = Ack{{1, 1}}}}},
      {.number = 3, .events = {{.payload = Finish{{"one"}}}, {.payload = Finish{{"two"}}}}}};
  Engine live;
  Engine restarted;
  for (const Tick& tick : ticks) {
    restore(restarted, journalled(tick, live.step(std::make_shared<Tick>(tick))));
  }
  const Outcome outcome = restarted.step(std::make_shared<Tick>(
      Tick{.number = 4,
           .epoch = 2,
           .events = {core_job("one"), core_job("three"), core_job("four"), core_job("five")}}));
  BOOST_TEST(placed_in(outcome) == "three;four;");
}

BOOST_AUTO_TEST_CASE(work_of_a_removed_pool_goes_on_within_the_limit_of_the_pool_above) {
  Engine engine;
  const auto step = [&](Tick tick) { return engine.step(std::make_shared<Tick>(std::move(tick))); };
  const PoolSpec parent{"/a", {}, {{"cpu", 1000}}};
  BOOST_TEST(placed_in(step({.number = 1,
                             .policy = Policy{.pools = {parent, {"/a/x"}}},
                             .events = {eight_cores(), core_job("runs", "/a/x"),
                                        core_job("waits", "/a/x")}})) == "runs;");

  const Outcome reload = step({.number = 2,
                               .policy = Policy{.pools = {parent}},
                               .events = {{.payload = Ack{{1, 0}}}, core_job("new", "/a/x")}});
  BOOST_TEST(all_of_kind<Notice>(reload).at(0).message ==
             "pool /a/x is not in the configuration and has 2 jobs; that work goes on, and counts "
             "towards pool /a");
  BOOST_TEST(reload.refused.size() == 1);
  BOOST_TEST(all_of_kind<Release>(reload).empty());
  BOOST_TEST(placed_in(reload).empty());

  BOOST_TEST(placed_in(step({.number = 3, .events = {{.payload = Finish{{"runs"}}}}})) == "waits;");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
