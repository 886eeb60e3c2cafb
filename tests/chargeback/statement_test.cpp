// Statements from journals: by hand, and on seeded workloads against the clusters' own bookings.
#include "chargeback/statement.hpp"

#include <set>

#include "core/fleet/image.hpp"
#include "tests/engine/support.hpp"
#include "tests/engine/workload.hpp"
#include "tests/runtime/memory_log.hpp"

namespace weir::chargeback {
BOOST_AUTO_TEST_SUITE(statement)

using namespace std::chrono_literals;

constexpr WallTime midnight{std::chrono::sys_days{std::chrono::year{2026} / 1 / 5}};

/// An engine, and the journal that a live shard would keep for it.
struct Shard {
  Outcome step(const std::shared_ptr<Tick>& tick) {
    tick->after_snapshot = !checkpoints.empty() && checkpoints.back().tick + 1 == tick->number;
    last = {tick->number, tick->now.wall};
    Outcome outcome = engine.step(tick);
    JournalEntry entry = journalled(*tick, outcome);
    entry.base = checkpoints.empty() ? 0 : checkpoints.back().position;
    std::ranges::move(encode_journal_entry(entry), std::back_inserter(shelf.chunks));
    return outcome;
  }

  /// The engine's clock stands still, as it does through an outage.
  void at(Duration time, std::vector<Event> events, std::optional<Policy> policy = {}) {
    step(std::make_shared<Tick>(Tick{.number = last.tick + 1,
                                     .now = {.wall = midnight + time},
                                     .policy = std::move(policy),
                                     .events = std::move(events)}));
  }

  void snapshot() {
    const std::int64_t end = shelf.extent().end;
    std::ranges::move(
        encode_snapshot({.position = end, .earlier = checkpoints, .image = engine.save()}),
        std::back_inserter(shelf.chunks));
    checkpoints.push_back({last.tick, last.time, end});
  }

  /// Of pool /a: own and borrowed card-hours.
  std::vector<double> hours(const debug::Range& range, std::optional<WallTime> now = {}) {
    constexpr double card_hour = 1000 * 3600e6;
    for (const Charge& charge : draw_up(log, range, now).charges) {
      if (charge.pool == "/a") {
        return {static_cast<double>(charge.direct.own) / card_hour,
                static_cast<double>(charge.direct.borrowed) / card_hour};
      }
    }
    return {0, 0};
  }

  Engine engine;
  test::Shelf shelf;
  test::ShelfReader log{shelf};
  std::vector<Checkpoint> checkpoints;
  debug::TickStamp last;
};

Policy reserving(std::int64_t cards) {
  return {.pools = {{"/a", {{"gpu", cards * whole_card.count}}}}};
}

Event four_cards(const std::string& node) {
  NodeSpec spec{.name = node, .cluster = "default"};
  for (const char* card : {"gpu0", "gpu1", "gpu2", "gpu3"}) {
    spec.cards.push_back({.name = card});
  }
  return {.payload = SetNode{std::make_shared<const NodeSpec>(std::move(spec))}};
}

Event wanting(std::int64_t cards) {
  JobSpec job{.key = {"train"}, .pool = "/a"};
  job.demand.resources.of(CardKind::gpu) = whole_card * cards;
  return {.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}};
}

/// Three cards from 1:00 on. Two are reserved until 3:00, and then one. The last tick is at 5:00.
struct Reloaded : Shard {
  Reloaded() {
    at(0h, {four_cards("n1")}, reserving(2));
    at(1h, {wanting(3)});
    at(2h, {wanting(1)});  // It would apply from the next attempt.
    snapshot();
    at(3h, {}, reserving(1));
    at(5h, {});
  }
};

using Hours = std::vector<double>;
using Uses = std::map<std::pair<std::string, std::string>, std::array<Sum, 4>>;

void add_to(Uses& uses, const Statement& statement) {
  for (const Charge& charge : statement.charges) {
    auto& sums = uses[{charge.pool, charge.resource}];
    sums = {sums[0] + charge.direct.own, sums[1] + charge.direct.borrowed,
            sums[2] + charge.subtree.own, sums[3] + charge.subtree.borrowed};
  }
}

/// By the clusters' ledgers, which the accounts never read.
Amounts booked_in(const Image& image) {
  Amounts booked;
  std::set<std::pair<JobKey, AttemptId>> seen;
  for (const auto& [name, cluster] : image.clusters) {
    for (const NodeId node : cluster.ledger.all_nodes()) {
      for (const BookingId id : cluster.ledger.find_node(node)->bookings) {
        const Booking& booking = *cluster.ledger.find_booking(id);
        if (seen.emplace(booking.job->key, booking.attempt.at_leg(0)).second) {
          add(booked, amounts_of(booking.resources()));
        }
      }
    }
  }
  return booked;
}

/// Puts the workload into one pool, whose reservation is more than a small fleet has.
void put_in_pool(Tick& tick) {
  if (tick.policy) {
    tick.policy->pools = {{"/a", {{"gpu", 2000}}}, {"/b", {{"gpu", 30'000}}}};
  }
  for (Event& event : tick.events) {
    if (auto* submit = std::get_if<Submit>(&event.payload)) {
      JobSpec job = *submit->job;
      job.pool = "/a";
      job.preemptible = true;
      submit->job = std::make_shared<const JobSpec>(std::move(job));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(each_instant_is_split_by_the_policy_of_its_time, Reloaded) {
  BOOST_TEST(hours({}) == (Hours{6, 6}));
  BOOST_TEST(hours({midnight + 90min, midnight + 210min}) == (Hours{3.5, 2.5}));
  BOOST_TEST(hours({midnight + 210min, midnight + 240min}) == (Hours{0.5, 1}));
  BOOST_TEST(hours({2U, 4U}) == (Hours{4, 2}));
  BOOST_TEST(hours({4U, 4U}) == (Hours{0, 0}));
}

BOOST_FIXTURE_TEST_CASE(only_a_live_journal_goes_on_after_its_last_tick, Reloaded) {
  BOOST_TEST(hours({midnight + 4h, midnight + 9h}) == (Hours{1, 2}));
  BOOST_TEST(hours({midnight + 4h, midnight + 9h}, midnight + 7h) == (Hours{3, 6}));
  BOOST_TEST(hours({.from = midnight + 6h}, midnight + 7h) == (Hours{1, 2}));
  BOOST_TEST(hours({4U, 5U}, midnight + 7h) == (Hours{2, 4}));
  BOOST_CHECK_THROW(hours({.from = midnight + 6h}), debug::NotInJournal);
  BOOST_CHECK_THROW(hours({5U, midnight + 4h}), InputError);
}

BOOST_FIXTURE_TEST_CASE(a_trimmed_journal_is_charged_from_its_snapshot, Reloaded) {
  shelf.trim(checkpoints.back().position);
  BOOST_TEST(hours({}) == (Hours{4, 5}));
  BOOST_CHECK(draw_up(log, {.from = midnight}, {}).from == midnight + 2h);
  BOOST_CHECK_THROW(hours({.until = midnight + 1h}), debug::NotInJournal);
}

BOOST_FIXTURE_TEST_CASE(a_removed_node_ends_its_tasks_and_shrinks_the_reservations, Shard) {
  Policy policy = reserving(4);
  policy.pools.push_back({"/b", {{"gpu", 4000}}});
  at(0h, {four_cards("n1"), wanting(4)}, policy);  // Half of /a's 4 are left.
  at(1h, {four_cards("n2")});
  at(3h, {{.payload = RemoveNode{"n1"}}, {.payload = RemoveNode{"n2"}}});
  at(9h, {});
  BOOST_TEST(hours({}) == (Hours{10, 2}));
}

BOOST_DATA_TEST_CASE(the_parts_add_up_to_the_whole_and_that_to_what_was_booked, seeds(8), seed) {
  Shard shard;
  test::Workload workload(700 + seed, policy_for(seed));
  Amounts booked;
  Amounts expected;
  for (int number = 1; number <= 120; ++number) {
    const auto tick = workload.next_tick();
    put_in_pool(*tick);
    add(expected, booked, (tick->now.wall - shard.last.time).count());
    workload.see(shard.step(tick));
    booked = booked_in(*shard.engine.save());
    if (number % 20 == 10) {
      shard.snapshot();
    }
  }
  const Statement whole = draw_up(shard.log, {}, {});
  Amounts charged;
  for (const Charge& charge : whole.charges) {
    add(charged, {{charge.resource, charge.direct.total()}});
  }
  BOOST_REQUIRE(!expected.empty());
  BOOST_CHECK(charged == expected);

  constexpr int pieces = 7;
  const auto cut = [&](int piece) {
    return whole.from + (whole.until - whole.from) * piece / pieces;
  };
  Uses at_once;
  Uses in_pieces;
  add_to(at_once, whole);
  for (int piece = 0; piece < pieces; ++piece) {
    add_to(in_pieces, draw_up(shard.log, {cut(piece), cut(piece + 1)}, {}));
  }
  BOOST_CHECK(in_pieces == at_once);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::chargeback
