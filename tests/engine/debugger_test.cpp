// The debugger on journals of seeded workloads, with snapshots and restarts in them.
#include <algorithm>
#include <numeric>

#include "core/fleet/image.hpp"
#include "debug/announcer.hpp"
#include "debug/explain.hpp"
#include "debug/recording.hpp"
#include "debug/verifier.hpp"
#include "debug/what_if.hpp"
#include "tests/engine/support.hpp"
#include "tests/engine/workload.hpp"
#include "tests/runtime/memory_log.hpp"

namespace weir::debug {
namespace {

constexpr std::uint64_t journal_ticks = 120;
constexpr std::uint64_t snapshot_every = 25;
constexpr std::uint64_t restart_every = 55;

struct Options {
  bool shared = false;
  bool claims = true;
};

/// What a live shard would have left behind.
struct Past {
  explicit Past(
      int seed, const std::function<void(JournalEntry&)>& tamper = [](JournalEntry&) {},
      Options options = {}) {
    auto engine = std::make_unique<Engine>();
    test::Workload workload(900 + seed, policy_for(seed), options.shared);
    std::uint64_t epoch = 1;
    for (std::uint64_t number = 1; number <= journal_ticks; ++number) {
      const auto tick = workload.next_tick();
      if (number % restart_every == 0) {
        engine = std::make_unique<Engine>();
        engine->load(*state_at(log, {}));
        ++epoch;
      }
      if (tick->policy && !options.claims) {
        tick->policy->migration.claim = {};
      }
      tick->epoch = epoch;
      tick->after_snapshot = number > 1 && number % snapshot_every == 1;
      policy = tick->policy.value_or(policy);
      const Outcome& outcome = outcomes.emplace_back(engine->step(tick));
      workload.see(outcome);
      JournalEntry entry = journalled(*tick, outcome);
      entry.base = checkpoints.empty() ? 0 : checkpoints.back().position;
      tamper(entry);
      append(encode_journal_entry(entry));
      if (number % snapshot_every == 0) {
        const std::int64_t end = shelf.extent().end;
        append(encode_snapshot({.position = end, .earlier = checkpoints, .image = engine->save()}));
        checkpoints.push_back({number, tick->now.wall, end});
      }
    }
  }

  void append(const std::vector<std::string>& chunks) {
    shelf.chunks.insert(shelf.chunks.end(), chunks.begin(), chunks.end());
  }

  [[nodiscard]] std::string published(std::uint64_t from, std::uint64_t until) const {
    std::string bytes;
    for (std::uint64_t tick = from; tick <= until; ++tick) {
      bytes += bytes_of(outcomes.at(tick - 1));
    }
    return bytes;
  }

  test::Shelf shelf;
  test::ShelfReader log{shelf};
  std::vector<Checkpoint> checkpoints;
  std::vector<Outcome> outcomes;
  Policy policy;
};

/// The decisions in the range, or else the first difference.
std::string play(JournalLog& log, const Range& range) {
  Tape tape(log, range);
  Announcer announcer(tape.image().get());
  Verifier verifier(tape, 1);
  std::string bytes;
  while (const auto entry = tape.next()) {
    if (const auto difference = verifier.difference(*entry)) {
      return *difference;
    }
    const Outcome outcome{.decisions = announcer.decisions(*entry)};
    bytes += entry->lead_in ? "" : bytes_of(outcome);
  }
  return bytes;
}

BOOST_DATA_TEST_CASE(any_range_and_its_recording_verify_and_replay_as_published, seeds(6), seed) {
  Past past(seed);
  BOOST_TEST(play(past.log, {}) == past.published(1, journal_ticks));
  const std::uint64_t from = 24 + static_cast<std::uint64_t>(seed * 13 % 60);
  const Range range{from, from + 35};
  BOOST_TEST(play(past.log, range) == past.published(from, from + 35));

  test::Shelf copy;
  Tape tape(past.log, range);
  copy_tape(tape, [&](std::string_view chunk) { copy.chunks.emplace_back(chunk); });
  test::ShelfReader recording(copy);
  BOOST_TEST(play(recording, {}) == past.published(from, from + 35));
}

BOOST_AUTO_TEST_CASE(verifying_names_the_first_tick_that_differs) {
  std::uint64_t first = 0;
  Past past(0, [&](JournalEntry& entry) {
    for (Effect& effect : entry.effects) {
      if (auto* placed = std::get_if<Placed>(&effect.change);
          placed != nullptr && entry.tick.number > 30) {
        placed->message = "tampered";
        first = first == 0 ? entry.tick.number : first;
      }
    }
  });
  const std::string difference = play(past.log, {});
  BOOST_TEST(difference.starts_with("tick " + std::to_string(first) + " ("), difference);
  BOOST_TEST(difference.find("tampered") < difference.find("decided now"));
}

BOOST_AUTO_TEST_CASE(trimmed_journal_says_where_it_begins) {
  Past past(1);
  past.shelf.trim(past.checkpoints.at(1).position);
  BOOST_TEST(play(past.log, {}) == past.published(51, journal_ticks));
  BOOST_TEST(state_at(past.log, std::uint64_t{50}) != nullptr);
  BOOST_CHECK_THROW(state_at(past.log, std::uint64_t{49}), NotInJournal);
  std::size_t older = 0;
  for (const auto image = state_at(past.log, std::uint64_t{50});
       const auto& [id, job] : image->jobs) {
    const Explanation found = explain_job(past.log, {job.spec()->key.name}, {}, std::uint64_t{50});
    BOOST_TEST((found.choice || found.trimmed.value().tick == 50));
    older += found.trimmed && !found.booked.empty() ? 1 : 0;
  }
  BOOST_TEST(older > 0U);
  BOOST_CHECK_THROW(explain_decision(past.log, {50, 0}), NotInJournal);
  BOOST_CHECK_THROW(explain_decision(past.log, {journal_ticks + 1, 0}), NotInJournal);
}

void check_choice(const Choice& choice, DecisionId id) {
  BOOST_REQUIRE_MESSAGE(!choice.survey.fits.empty(), to_text(id));
  BOOST_TEST((choice.survey.fits.front().placement == choice.taken), to_text(id));
  for (const Survey::Fit& fit : choice.survey.fits) {
    const double sum =
        std::accumulate(fit.ratings.begin(), fit.ratings.end(), 0.0,
                        [](double part, const Rating& rating) { return part + rating.value; });
    BOOST_TEST(std::abs(sum - fit.score) < 1e-9);
  }
}

BOOST_DATA_TEST_CASE(every_place_and_move_comes_first_in_its_explanation, seeds(8), seed) {
  const bool claims = seed % 2 == 0;
  Past past(seed / 2, [](JournalEntry&) {}, {.shared = seed % 8 == 5, .claims = claims});
  int explained = 0;
  for (const Outcome& outcome : past.outcomes) {
    int with_bandwidth = 0;
    for (const Decision& decision : outcome.decisions) {
      const auto* migrate = std::get_if<Migrate>(&decision.payload);
      const auto* place = std::get_if<Place>(&decision.payload);
      // An explanation makes claims anew, and the earlier places of a tick can have shifted them.
      const bool shifted = place != nullptr && place->job->demand.resources.bandwidth &&
                           ++with_bandwidth > 1 && claims;
      if ((place != nullptr && !shifted) ||
          (migrate != nullptr && migrate->step == Step::precopy)) {
        check_choice(explain_decision(past.log, decision.id).choice.value(), decision.id);
        ++explained;
      }
    }
  }
  BOOST_TEST(explained > 0);
}

BOOST_DATA_TEST_CASE(every_job_is_explained_with_its_last_status, seeds(2), seed) {
  Past past(seed);
  std::map<JobKey, JobStatus> statuses;
  for (const Outcome& outcome : past.outcomes) {
    for (const Decision& decision : outcome.decisions) {
      if (const auto* status = std::get_if<Status>(&decision.payload)) {
        statuses[status->job] = status->status;
      }
    }
  }
  BOOST_TEST(!statuses.empty());
  for (const auto& [job, status] : statuses) {
    const Explanation explanation = explain_job(past.log, {job.name}, {}, {});
    BOOST_TEST((explanation.status == status), to_text(job));
  }
}

BOOST_DATA_TEST_CASE(only_another_policy_changes_decisions, seeds(6), seed) {
  Past past(seed);
  const auto changed = [&](const Range& range) {
    Tape tape(past.log, range);
    return what_if(tape, past.policy, {}, 1).changed();
  };
  BOOST_TEST(changed({}) == 0);
  BOOST_TEST(changed({.from = std::uint64_t{40}}) == 0);
  past.policy.placement.policy =
      past.policy.placement.policy == "least-allocated" ? "best-fit" : "least-allocated";
  BOOST_TEST(changed({}) > 0);
}

}  // namespace
}  // namespace weir::debug
