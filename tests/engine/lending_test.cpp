// Seeded properties of leases, rules, overflow and deferral, and the audit of a journal.
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include "audit/auditor.hpp"
#include "auditor.hpp"
#include "codec/image_codec.hpp"
#include "core/fleet/image.hpp"
#include "landlords.hpp"
#include "support.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

std::string first_violation(const audit::Verdict& verdict) {
  return verdict.broken == 0 ? "" : audit::verdict_text(verdict);
}

/// Keeps its own count of the cards that batch work has on each node of the leased cluster.
class LeaseBooks {
 public:
  void check(const Tick& tick, const Outcome& outcome) {
    leased_ = tick.policy ? !tick.policy->leases.empty() : leased_;
    for (const Effect& effect : outcome.effects) {
      const auto* placed = std::get_if<Placed>(&effect.change);
      const auto* migrated = std::get_if<Migrated>(&effect.change);
      const auto* liveness = std::get_if<LivenessSet>(&effect.change);
      if (placed != nullptr) {
        book(effect, *placed->job, placed->attempt, placed->placement.node, tick.now.wall);
      } else if (migrated != nullptr && migrated->step == Step::precopy) {
        book(effect, *migrated->job, migrated->move->target(), migrated->move->to.node,
             tick.now.wall);
      } else if (const auto* freed = std::get_if<Freed>(&effect.change)) {
        held_.erase({effect.job, freed->attempt});
      } else if (const auto* removed = std::get_if<NodeRemoved>(&effect.change)) {
        vacate(removed->name);
      } else if (liveness != nullptr && liveness->liveness == Liveness::lost) {
        vacate(liveness->node);
      }
    }
  }

 private:
  void vacate(const std::string& node) {
    std::erase_if(held_, [&](const auto& one) { return one.second.first == node; });
  }

  void book(const Effect& effect, const JobSpec& job, AttemptId leg, const std::string& node,
            WallTime now) {
    if (effect.cluster != "c0" || job.kind != JobKind::batch) {
      return;
    }
    const Milli cards = job.demand.resources.of(CardKind::gpu);
    if (job.preemptible) {
      held_[{job.key, leg}] = {node, cards};
    }
    if (!leased_) {
      return;
    }
    Milli sum;
    for (const auto& [task, place] : held_) {
      sum += place.first == node ? place.second : Milli{};
    }
    const Duration into_cycle = now.time_since_epoch() % 2min;
    BOOST_REQUIRE(job.preemptible);
    BOOST_REQUIRE(into_cycle < 1min && into_cycle + job.duration.value_or(0s) <= 1min);
    BOOST_REQUIRE(!cards || sum <= test::Landlords::most_lent);
  }

  bool leased_ = false;
  std::map<std::pair<JobKey, AttemptId>, std::pair<std::string, Milli>> held_;
};

BOOST_AUTO_TEST_SUITE(lending)

BOOST_DATA_TEST_CASE(no_rule_is_broken_and_no_lease_is_passed, seeds(24), seed) {
  Engine engine;
  test::Landlords world(2000 + seed, policy_for(seed));
  test::Auditor bookings;
  audit::Auditor rules(nullptr, [](const audit::Grant&) {});
  LeaseBooks leases;
  for (int count = 0; count < 200; ++count) {
    const auto tick = world.next_tick();
    const Outcome outcome = engine.step(tick);
    world.see(outcome);
    bookings.check(*tick, outcome);
    leases.check(*tick, outcome);
    rules.take(journalled(*tick, outcome));
    require_sound(engine.inspect(), tick->number);
  }
  const audit::Verdict verdict = rules.close();
  BOOST_TEST(first_violation(verdict) == "");
  BOOST_TEST(verdict.grants > 0);
}

/// The control for the property above: the same world, with the rules in the journal alone.
BOOST_AUTO_TEST_CASE(the_audit_finds_each_rule_broken_by_an_engine_that_is_not_told) {
  std::set<std::string> broken;
  bool by_request = false;
  for (int seed = 0; seed < 6; ++seed) {
    Engine engine;
    test::Landlords world(2000 + seed, policy_for(seed));
    audit::Auditor rules(nullptr, [](const audit::Grant&) {});
    for (int count = 0; count < 200; ++count) {
      const auto tick = world.next_tick();
      auto lawless = std::make_shared<Tick>(*tick);
      if (auto& policy = lawless->policy) {
        policy->rules.clear();
      }
      const Outcome outcome = engine.step(lawless);
      world.see(outcome);
      rules.take(journalled(*tick, outcome));
    }
    for (const audit::Violation& violation : rules.close().violations) {
      broken.insert(violation.rule);
      by_request |= !violation.task;
    }
  }
  BOOST_TEST((broken == std::set<std::string>{"cards", "eu", "hardware", "nodes", "not-us"}));
  BOOST_TEST(by_request);
}

BOOST_DATA_TEST_CASE(a_restore_a_snapshot_and_a_replay_agree_with_the_live_engine, seeds(10),
                     seed) {
  Engine live;
  Engine restored;
  Engine replayed(2);
  auto loaded = std::make_unique<Engine>();
  test::Landlords world(2100 + seed, policy_for(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = world.next_tick();
    tick->after_snapshot = count % (3 + (seed * 4)) == 0;
    if (tick->after_snapshot) {
      loaded = std::make_unique<Engine>();
      loaded->load(std::move(*decode_image(encode_image(restored.view()))));
    }
    const Outcome outcome = live.step(tick);
    world.see(outcome);
    const JournalEntry entry = journalled(*tick, outcome);
    restore(restored, entry);
    BOOST_REQUIRE_MESSAGE(encode_image(restored.view()) == encode_image(live.view()),
                          "a restore differs at " << tick->number);
    for (Engine* other : {loaded.get(), &replayed}) {
      const Outcome again = other->step(std::make_shared<Tick>(entry.tick));
      BOOST_REQUIRE_EQUAL(bytes_of(again), bytes_of(outcome));
      BOOST_REQUIRE(encode_journal_entry({entry.tick, again.effects}) ==
                    encode_journal_entry(entry));
      BOOST_REQUIRE(again.wakeup.engine == outcome.wakeup.engine);
    }
  }
}

BOOST_DATA_TEST_CASE(a_group_keeps_to_its_budget_and_its_number_of_nodes, seeds(12), seed) {
  Engine engine;
  test::Landlords world(2200 + seed, policy_for(seed));
  std::set<std::string> rented;
  for (int count = 0; count < 200; ++count) {
    const auto tick = world.next_tick();
    const Outcome outcome = engine.step(tick);
    world.see(outcome);
    for (const Effect& effect : outcome.effects) {
      if (const auto* asked = std::get_if<NodeRequested>(&effect.change);
          asked != nullptr && asked->rental.group == "us") {
        rented.insert(asked->rental.request);
      } else if (const auto* set = std::get_if<RentalSet>(&effect.change);
                 set != nullptr && set->rental.group == "us" &&
                 set->rental.phase >= RentalPhase::returned) {
        rented.erase(set->rental.request);
      }
    }
    BOOST_REQUIRE(rented.size() <= 2);
    BOOST_REQUIRE(engine.view().ledger->rentals().spent("us", tick->now.wall) <= 150);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
