// What operators see is what the engine has.
#include <algorithm>

#include "codec/image_codec.hpp"
#include "tests/engine/support.hpp"
#include "tests/engine/workload.hpp"
#include "view/answers.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

/// The clusters' ledgers and estimates, and the ledgers of the fleet and the jobs.
std::string mirrored_part(const ImageView& engine, Mirror* mirror) {
  ImageView part = engine;
  for (auto& [name, cluster] : part.clusters) {
    cluster.nodes.clear();
    if (mirror != nullptr) {
      cluster = {&mirror->cluster(name).ledger(), &mirror->cluster(name)};
    }
  }
  if (mirror != nullptr) {
    part.ledger = &mirror->ledger();
    part.jobs.clear();
    mirror->each_job([&](JobId id, const JobLedger& job) { part.jobs[id] = &job; });
  }
  return encode_image(part);
}

/// An explanation books tasks on trial.
void ask_everything(view::Board& board) {
  for (const auto answer :
       {view::overview, view::list_pools, view::list_jobs, view::list_nodes, view::list_cards,
        view::heat_map, view::capacity_matrix, view::list_links, view::list_migrations}) {
    BOOST_REQUIRE(answer(board, {})["tick"] == board.tick());
  }
  for (const auto& [key, spec] : board.live_jobs()) {
    const view::Query query{key.name, {{"run", key.run}}};
    BOOST_REQUIRE(view::explain_job(board, query).job == key);
    BOOST_REQUIRE(view::show_job(board, query)["run"] == key.run);
  }
}

BOOST_AUTO_TEST_SUITE(board)

/// `late` is a standby's: it begins from a snapshot, and follows a restore.
BOOST_DATA_TEST_CASE(equals_the_engine_at_every_tick_whatever_it_is_asked, seeds(8), seed) {
  Engine live;
  Engine standby;
  view::Board owners{"", nullptr};
  auto late = std::make_unique<view::Board>("", nullptr);
  test::Workload workload(1000 + seed, policy_for(seed), shares(seed));
  for (int count = 0; count < 200; ++count) {
    const auto tick = workload.next_tick();
    const Outcome outcome = live.step(tick);
    workload.see(outcome);
    const JournalEntry entry = journalled(*tick, outcome);
    const auto kept = std::make_shared<const Tick>(entry.tick);
    if (count % 70 == 69) {
      late = std::make_unique<view::Board>("", copy_for_mirror(*standby.save()));
    }
    owners.take({kept, outcome.effects, outcome.node_news});
    late->take({kept, entry.effects, standby.restore(kept, entry.effects)});

    for (view::Board* one : {&owners, late.get()}) {
      if (count % 10 == seed) {
        ask_everything(*one);
      }
      const ImageView truth = live.view();
      BOOST_REQUIRE_MESSAGE(mirrored_part(truth, &one->mirror()) == mirrored_part(truth, nullptr),
                            "the mirror differs at " << tick->number);
      Outcome shown;
      for (const view::Announced& announced : one->decisions()) {
        if (announced.tick == tick->number) {
          shown.decisions.push_back(announced.decision);
        }
      }
      BOOST_REQUIRE_EQUAL(bytes_of(shown), bytes_of(outcome));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_links_history_is_bounded_and_keeps_its_worst_moment) {
  Engine engine;
  view::Board board{"", nullptr};
  constexpr std::int64_t gigabit = 1'000'000'000;
  constexpr int seconds = 5'000;
  constexpr int peak_at = 4'000;
  for (int second = 0; second < seconds; ++second) {
    const Duration now = std::chrono::seconds{second};
    const bool peak = second >= peak_at && second < peak_at + 3;
    const Sample sample{
        .links = {{"rack", BitsPerSecond{(peak ? 99 : 30 + (2 * (second % 15))) * gigabit}}}};
    const auto tick = std::make_shared<Tick>(Tick{
        .number = static_cast<std::uint64_t>(second + 1),
        .now = {WallTime{now}, EngineTime{now}, EngineTime{now}},
        .policy = Policy{.channel = {.window = 0s, .smoothing = 1}},
        .events = {{.payload = SetLink{{"rack", "east", {100 * gigabit}}}}, {.payload = sample}}});
    const Outcome outcome = engine.step(tick);
    board.take({tick, outcome.effects, outcome.node_news});
  }
  const auto points = board.link_history().of("", "rack");
  BOOST_TEST(points.size() <= 1024U);
  BOOST_CHECK(std::ranges::is_sorted(points, {}, &view::LinkPoint::time));
  BOOST_CHECK(points[1].time > WallTime{std::chrono::seconds{seconds} - 1h - 30s});
  BOOST_CHECK(points.back().time - points[points.size() - 2].time == 1s);
  const auto worst =
      std::ranges::max(points, {}, [](const view::LinkPoint& point) { return point.levels.used; });
  BOOST_TEST(worst.levels.used > 98e9F);
  BOOST_CHECK(std::chrono::abs(worst.time - WallTime{std::chrono::seconds{peak_at}}) < 20s);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
