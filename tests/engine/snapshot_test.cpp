// A snapshot stands for the journal before it.
#include "codec/snapshot_codec.hpp"
#include "core/fleet/image.hpp"
#include "tests/engine/support.hpp"
#include "tests/engine/workload.hpp"

namespace weir {
namespace {

/// Through the codec, as a restart would find it.
std::unique_ptr<Engine> from_snapshot_of(Engine& engine) {
  auto loaded = std::make_unique<Engine>();
  loaded->load(*decode_snapshot(joined(encode_snapshot({.image = engine.save()}, 1000))).image);
  return loaded;
}

std::string state_of(Engine& engine) {
  std::string bytes = encode_image(engine.view());
  BOOST_TEST((bytes == encode_image(*engine.save())));
  return bytes;
}

BOOST_AUTO_TEST_SUITE(snapshot)

/// `hopping` is loaded anew at every tick, so whatever a snapshot drops at any of them shows.
BOOST_DATA_TEST_CASE(at_any_tick_plus_the_rest_equals_the_whole_journal, seeds(8), seed) {
  Engine live;
  Engine whole;
  auto hopping = std::make_unique<Engine>();
  test::Workload workload(700 + seed, policy_for(seed), shares(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    const Outcome outcome = live.step(tick);
    workload.see(outcome);
    const JournalEntry entry = journalled(*tick, outcome);
    restore(whole, entry);
    hopping = from_snapshot_of(*hopping);
    restore(*hopping, entry);

    const std::string state = state_of(whole);
    BOOST_REQUIRE_MESSAGE(state_of(*hopping) == state, "a snapshot differs at " << tick->number);
    BOOST_REQUIRE_MESSAGE(state_of(live) == state, "a restore differs at " << tick->number);
    // This text is made apart from the lists of fields.
    BOOST_REQUIRE(hopping->inspect().ledger == live.inspect().ledger);
  }
}

BOOST_DATA_TEST_CASE(a_loaded_engine_decides_the_same, seeds(12), seed) {
  Engine live;
  auto loaded = std::make_unique<Engine>();
  test::Workload workload(800 + seed, policy_for(seed), shares(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    tick->after_snapshot = count % (1 + seed % 4) == 0;
    if (tick->after_snapshot) {
      loaded = from_snapshot_of(*loaded);
    }
    const Outcome outcome = live.step(tick);
    workload.see(outcome);
    const Outcome again = loaded->step(tick);
    BOOST_REQUIRE_EQUAL(bytes_of(again), bytes_of(outcome));
    BOOST_REQUIRE(again.wakeup.engine == outcome.wakeup.engine);
    BOOST_REQUIRE(again.wakeup.metrics == outcome.wakeup.metrics);
  }
  require_sound(loaded->inspect(), 200);
}

/// The journal lacks the events that were refused, so those must have left no trace.
BOOST_DATA_TEST_CASE(deciding_the_journal_again_gives_its_effects, seeds(12), seed) {
  Engine live;
  Engine again;
  test::Workload workload(900 + seed, policy_for(seed), shares(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    const Outcome outcome = live.step(tick);
    workload.see(outcome);
    const JournalEntry entry = journalled(*tick, outcome);
    const Outcome repeated = again.step(std::make_shared<Tick>(entry.tick));
    BOOST_REQUIRE_EQUAL(bytes_of(repeated), bytes_of(outcome));
    BOOST_REQUIRE(encode_journal_entry({entry.tick, repeated.effects}) ==
                  encode_journal_entry(entry));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
