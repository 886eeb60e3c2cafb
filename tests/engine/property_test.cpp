// Seeded properties of the whole engine.
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include <map>
#include <set>

#include "landlords.hpp"
#include "tests/engine/auditor.hpp"
#include "tests/engine/support.hpp"
#include "tests/engine/workload.hpp"

namespace weir {
namespace {

BOOST_DATA_TEST_CASE(nothing_is_overbooked_and_the_matrix_equals_a_rebuild, seeds(9), seed) {
  Engine engine;
  test::Workload workload(seed, policy_for(seed), shares(seed));
  test::Auditor auditor;
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    const Outcome outcome = engine.step(tick);
    auditor.check(*tick, outcome);
    require_sound(engine.inspect(), tick->number);
    workload.see(outcome);
  }
}

BOOST_DATA_TEST_CASE(restore_gives_the_same_ledger_at_every_tick_under_any_policy, seeds(6), seed) {
  Engine live;
  Engine same;
  Engine other;
  test::Workload workload(100 + seed, policy_for(seed), shares(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    const Outcome outcome = live.step(tick);
    workload.see(outcome);

    JournalEntry entry = journalled(*tick, outcome);
    restore(same, entry);
    if (entry.tick.policy) {
      entry.tick.policy = Policy{.placement = {.policy = policy_for(seed + 1)}};
    }
    restore(other, entry);

    const std::string ledger = live.inspect().ledger;
    for (Engine* restored : {&same, &other}) {
      const Inspection inspection = restored->inspect();
      require_sound(inspection, tick->number);
      BOOST_REQUIRE_MESSAGE(inspection.ledger == ledger, "the ledgers differ at " << tick->number);
    }
  }
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

/// Whatever state the sagas are in when the world comes to rest, each task ends up with one place.
BOOST_DATA_TEST_CASE(no_interleaving_leaks_a_booking_or_leaves_a_task_without_a_place, seeds(84),
                     seed) {
  Engine engine;
  const bool shared = seed % 60 >= 36;
  test::Workload workload(500 + seed, policy_for(seed), shared);
  test::Auditor auditor;
  const int unruly = 200 + seed * 7 % 50;
  std::map<JobKey, JobStatus> statuses;
  for (int count = 0; count < unruly + 90; ++count) {
    const auto tick = count < unruly ? workload.next_tick() : workload.calm_tick();
    const Outcome outcome = engine.step(tick);
    auditor.check(*tick, outcome);
    workload.see(outcome);
    for (const Decision& decision : outcome.decisions) {
      if (const auto* status = std::get_if<Status>(&decision.payload)) {
        statuses[status->job] = status->status;
      }
    }
  }
  const std::string ledger = engine.inspect().ledger;
  BOOST_TEST(auditor.held() == auditor.running());
  BOOST_TEST(occurrences(ledger, "\nbooking ") == auditor.held());
  BOOST_TEST(occurrences(ledger, "\n  attempt ") == auditor.held());
  BOOST_TEST(occurrences(ledger, "\ncommand ") == 0);
  BOOST_TEST(occurrences(ledger, " phase=3 ") == auditor.held());  // Running tasks.
  for (const auto& [job, status] : statuses) {
    BOOST_TEST(auditor.holds(job) == (status.state == JobState::running), to_text(job));
    BOOST_TEST((shared || status.state > JobState::running ||
                status.reason == Reason::upgrade_stopped || status.reason == Reason::none),
               to_text(job) << ": " << status.message);
  }
  for (const auto& [node, running] : workload.reporters().running()) {
    BOOST_CHECK_MESSAGE(auditor.held_on(node).value_or(running) == running,
                        node << " runs something else than is booked on it");
    BOOST_CHECK_MESSAGE(auditor.takes_work(node), node << " is not taken back");
  }
}

/// This covers the estimates, which the ledger does not hold.
BOOST_DATA_TEST_CASE(restored_engine_goes_on_to_decide_the_same, seeds(9), seed) {
  Engine live;
  Engine restored;
  test::Workload workload(200 + seed, policy_for(seed), shares(seed));
  const int restart = 20 + seed * 17 % 130;
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    tick->epoch = count < restart ? 1 : 2;
    const Outcome outcome = live.step(tick);
    workload.see(outcome);
    if (count < restart) {
      restore(restored, journalled(*tick, outcome));
    } else {
      BOOST_REQUIRE_EQUAL(bytes_of(restored.step(tick)), bytes_of(outcome));
    }
  }
}

/// A new epoch reopens every class. If that places anything, a class was left asleep.
BOOST_DATA_TEST_CASE(no_job_waits_while_it_would_fit, seeds(9), seed) {
  Engine engine;
  test::Workload workload(300 + seed, policy_for(seed), shares(seed));
  std::uint64_t number = 0;
  std::uint64_t epoch = 1;
  for (int count = 0; count < 200; ++count) {
    const auto step = [&](std::shared_ptr<Tick> tick) {
      tick->number = ++number;
      tick->epoch = epoch;
      Outcome outcome = engine.step(std::move(tick));
      workload.see(outcome);
      return outcome;
    };
    const auto tick = workload.next_tick();
    if (tick->policy) {
      tick->policy->migration.claim = {};  // A claim is looked at again only at the next pass.
    }
    // Who may pass a hold, or backfill it, is looked at again only at the next review.
    if (step(tick).wakeup.at_once || !engine.view().ledger->holds().empty()) {
      continue;
    }
    ++epoch;
    for (const Decision& decision :
         step(std::make_shared<Tick>(Tick{.now = tick->now})).decisions) {
      // Greedy packing can fail a gang that fits after an unrelated placement.
      const auto* place = std::get_if<Place>(&decision.payload);
      BOOST_REQUIRE_MESSAGE(place == nullptr || place->job->min_tasks > 1,
                            encode_decision({}, decision, Format::json));
    }
  }
}

BOOST_DATA_TEST_CASE(threads_change_no_byte, seeds(3), seed) {
  Engine one(1);
  Engine two(2);
  Engine eight(8);
  test::Workload workload(400 + seed, policy_for(seed), shares(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    const Outcome outcome = one.step(tick);
    workload.see(outcome);
    for (Engine* engine : {&two, &eight}) {
      const Outcome parallel = engine->step(tick);
      BOOST_REQUIRE_EQUAL(bytes_of(parallel), bytes_of(outcome));
      BOOST_REQUIRE(encode_journal_entry({*tick, parallel.effects}) ==
                    encode_journal_entry({*tick, outcome.effects}));
    }
  }
}

/// Without this, the properties above could hold for want of anything happening.
BOOST_AUTO_TEST_CASE(workload_reaches_every_effect_reason_and_cause) {
  std::set<std::size_t> changes;
  std::set<Reason> reasons;
  std::set<JobState> states;
  std::set<ReleaseCause> causes;
  std::set<NoticeKind> notices;
  std::set<std::pair<Step, std::int64_t>> strikes;
  const auto run = [&](auto& workload) {
    Engine engine;
    for (int count = 0; count < 200; ++count) {
      const Outcome outcome = engine.step(workload.next_tick());
      workload.see(outcome);
      for (const Effect& effect : outcome.effects) {
        changes.insert(effect.change.index());
        if (const auto* set = std::get_if<StatusSet>(&effect.change)) {
          reasons.insert(set->status.reason);
          states.insert(set->status.state);
        }
      }
      for (const Decision& decision : outcome.decisions) {
        if (const auto* release = std::get_if<Release>(&decision.payload)) {
          causes.insert(release->cause);
        } else if (const auto* notice = std::get_if<Notice>(&decision.payload)) {
          notices.insert(notice->kind);
        }
      }
    }
  };
  for (int seed = 0; seed < 84; ++seed) {
    test::Workload workload(500 + seed, policy_for(seed), seed % 60 >= 36);
    run(workload);
    strikes.insert(workload.strikes().begin(), workload.strikes().end());
  }
  for (int seed = 0; seed < 24; ++seed) {
    test::Landlords world(2000 + seed, policy_for(seed));
    run(world);
  }
  BOOST_TEST(changes.size() == std::variant_size_v<Change>);
  BOOST_TEST(states.size() == static_cast<std::size_t>(JobState::dropped) + 1);
  BOOST_TEST(causes.size() == static_cast<std::size_t>(last_release_cause) + 1);
  BOOST_TEST(notices.size() == static_cast<std::size_t>(last_notice_kind) + 1);
  reasons.insert(Reason::no_nodes);  // The fleet is never empty.
  BOOST_TEST(reasons.size() == static_cast<std::size_t>(last_reason) + 1);
  BOOST_TEST(std::ssize(strikes) ==
             (static_cast<std::int64_t>(Step::abort) + 1) * test::Workload::blows);
}

BOOST_AUTO_TEST_CASE(dying_actor_fails_the_engine_for_good) {
  Engine engine(2);
  test::Workload workload(1, policy_for(0));
  engine.step(workload.next_tick());
  const auto tick = workload.next_tick();
  tick->policy = Policy{.placement = {.policy = "unheard-of"}};
  const auto names_cause = [](const EngineFailure& failure) {
    return std::string(failure.what()) ==
           "a cluster actor failed: there is no placement policy 'unheard-of'";
  };
  BOOST_CHECK_EXCEPTION(engine.step(tick), EngineFailure, names_cause);
  BOOST_CHECK_EXCEPTION(engine.step(workload.next_tick()), EngineFailure, names_cause);
}

}  // namespace
}  // namespace weir
