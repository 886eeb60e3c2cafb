// Deterministic simulation. WEIR_SEEDS=N runs N seeds, from WEIR_FIRST_SEED or else from 0.
#include <fmt/format.h>

#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include <cstdlib>

#include "tests/dst/simulation.hpp"

namespace weir::dst {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t usual) {
  const char* given = std::getenv(name);
  return given != nullptr ? std::stoull(given) : usual;
}

constexpr std::uint64_t quick_seeds = 12;

/// Empty if the run was sound.
std::string failure_of(Simulation& simulation) {
  try {
    simulation.run();
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

BOOST_AUTO_TEST_CASE(every_seed_is_sound) {
  const std::uint64_t first = from_environment("WEIR_FIRST_SEED", 0);
  const std::uint64_t count = from_environment("WEIR_SEEDS", quick_seeds);
  std::map<Fault, int> struck;
  std::uint64_t ticks = 0;
  std::uint64_t epochs = 0;
  std::uint64_t trimmed = 0;
  std::uint64_t shared = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    BOOST_TEST_INFO_SCOPE("to repeat: WEIR_FIRST_SEED=" << seed << " WEIR_SEEDS=1");
    Simulation simulation{seed};
    BOOST_TEST(failure_of(simulation) == "");
    for (const auto& [fault, times] : simulation.faults().counts) {
      struck[fault] += times;
    }
    ticks += simulation.last_tick().number;
    epochs += simulation.last_tick().epoch;
    shared += simulation.broker().shared_transactions();
    trimmed += simulation.broker().journal().first > 0 ? 1 : 0;
  }
  BOOST_TEST_MESSAGE(fmt::format("{} seeds, {} ticks, {} epochs, {} transactions of several ticks",
                                 count, ticks, epochs, shared));
  // Otherwise the runs could be sound for want of anything happening.
  if (count >= quick_seeds) {
    BOOST_TEST(struck.size() == static_cast<std::size_t>(Fault::new_policy) + 1);
    BOOST_TEST(epochs > 5 * count);
    BOOST_TEST(trimmed > count / 2);
    BOOST_TEST(shared > count);
  }
}

BOOST_AUTO_TEST_CASE(a_seed_repeats_byte_for_byte) {
  Simulation once{3};
  Simulation again{3};
  once.run();
  again.run();
  BOOST_TEST(!once.broker().decisions().empty());
  BOOST_CHECK(once.broker().decisions() == again.broker().decisions());
  BOOST_CHECK(once.broker().journal().chunks == again.broker().journal().chunks);
}

BOOST_AUTO_TEST_CASE(a_broken_promise_is_caught_and_its_failure_repeats) {
  const std::map<Flaw, std::string> breaches{
      {Flaw::no_fencing, "out of turn"},
      {Flaw::aborted_decisions_show, "a decision is doubled"},
      {Flaw::decisions_get_lost, "a decision is lost"},
      {Flaw::seek_skips_ahead, "an event is lost"},
      {Flaw::seek_goes_back, "an event is taken twice"},
      {Flaw::trim_goes_too_far, "restore"},
      {Flaw::outage_is_hidden, "ran on during an outage"},
  };
  for (const auto& [flaw, breach] : breaches) {
    std::string failure;
    std::uint64_t seed = 0;
    for (; failure.empty() && seed < quick_seeds; ++seed) {
      Simulation simulation{seed, flaw};
      failure = failure_of(simulation);
    }
    BOOST_TEST(failure.find(breach) != std::string::npos, "'" << failure << "' lacks: " << breach);
    Simulation again{seed - 1, flaw};
    BOOST_TEST(failure_of(again) == failure);
  }
}

}  // namespace
}  // namespace weir::dst
