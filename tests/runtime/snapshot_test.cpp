// Snapshots bound both a restore and the journal, and a damaged one costs nothing but time.
#include <boost/test/unit_test.hpp>

#include "runtime/history.hpp"
#include "tests/runtime/world.hpp"

namespace weir::test {

/// A card is booked in tick 2. A ping follows every 4 s, so each third has a snapshot after it.
struct Snapshotting : World {
  Snapshotting() {
    config.journal.snapshot_interval = 10s;
    config.policy.placement.ack_timeout = 1h;
    send(node("n1"));
    send(submit("first"));
  }

  void ping_and_run(int pings) {
    for (int count = 1; count <= pings; ++count) {
      after(count * 4s, [this] { send(ping("tick")); });
    }
    run((pings * 4s) + 1s);
  }

  void check_booking_is_restored() {
    send(submit("second"));
    run(1s);
    BOOST_TEST(published<Place>().size() == 1U);
    BOOST_TEST(to_text(published<Status>().back().status.reason) == "NO_FIT");
  }

  std::string& chunk_at(std::int64_t position) {
    return shelf.chunks.at(static_cast<std::size_t>(position / Shelf::stride));
  }

  /// The tick of the snapshot that a reader starts from, who needs every tick after `tick`.
  std::uint64_t start_for(std::uint64_t tick) {
    ShelfReader reader{shelf};
    History history{reader};
    const auto start = history.open([&](const Checkpoint& each) { return each.tick <= tick; });
    std::uint64_t last = start ? start->tick : 0;
    while (!history.reached(shelf.extent().end)) {
      if (const auto entry = history.next()) {
        BOOST_TEST(entry->tick.number == ++last);
      }
    }
    BOOST_TEST(last == decisions.back().header.tick);
    return start ? start->tick : 0;
  }
};

BOOST_FIXTURE_TEST_SUITE(snapshot, Snapshotting)

BOOST_AUTO_TEST_CASE(one_follows_the_first_tick_after_each_interval) {
  ping_and_run(7);
  run(30min);  // Idle, and over before the ack is due.
  const auto taken = snapshots();
  BOOST_REQUIRE_EQUAL(taken.size(), 2U);
  BOOST_TEST(taken[0].tick == 5U);
  BOOST_TEST(taken[1].tick == 8U);
  BOOST_TEST(
      (taken[1].earlier == std::vector{Checkpoint{5, taken[0].now.wall, taken[0].position}}));
  for (const JournalEntry& entry : entries()) {
    const std::uint64_t tick = entry.tick.number;
    BOOST_TEST(entry.tick.after_snapshot == (tick == 6 || tick == 9));
    BOOST_TEST(entry.base == (tick <= 5 ? 0 : taken[tick <= 8 ? 0 : 1].position));
  }
}

BOOST_AUTO_TEST_CASE(a_copy_at_other_positions_restores_and_is_trimmed_rightly) {
  for (const int pings : {10, 13, 16, 22}) {
    for (const Duration retention : {0s, 30s, 60s}) {
      Snapshotting world;
      world.config.journal.retention = retention;
      world.ping_and_run(pings);
      std::erase(world.shelf.chunks, "");
      world.shelf.first = 0;
      for (int round = 0; round < 4; ++round) {
        world.ping_and_run(round * 3);
      }
      world.check_booking_is_restored();
    }
  }
}

BOOST_AUTO_TEST_CASE(a_growing_journal_calls_for_one_sooner) {
  constexpr std::size_t mebibyte = std::size_t{1024} * 1024;
  SnapshotPlan plan;
  plan.note_tick(start_of_test, 16 * mebibyte);
  BOOST_TEST(!plan.due(start_of_test, config.journal));
  plan.note_tick(start_of_test, 1);
  BOOST_TEST(plan.due(start_of_test, config.journal));
  plan.note_snapshot({2, start_of_test, 6}, 10 * mebibyte);
  plan.note_tick(start_of_test, 40 * mebibyte);
  BOOST_TEST(!plan.due(start_of_test, config.journal));
  plan.note_tick(start_of_test, 1);
  BOOST_TEST(plan.due(start_of_test, config.journal));
}

BOOST_AUTO_TEST_CASE(a_restore_needs_nothing_before_the_latest) {
  ping_and_run(7);
  const std::int64_t latest = snapshots().back().position;
  for (std::int64_t position = 0; position < latest; position += Shelf::stride) {
    chunk_at(position) = "rubbish";
  }
  check_booking_is_restored();
}

BOOST_AUTO_TEST_CASE(the_journal_is_trimmed_to_a_snapshot_that_is_old_enough) {
  config.journal.retention = 30s;
  ping_and_run(15);
  // Of those at 12, 24, 36, 48 and 60 s, the one at 24 s is the latest that is 30 s old.
  BOOST_TEST(snapshots().size() == 4U);
  BOOST_TEST(snapshots().front().tick == 8U);
  BOOST_TEST(shelf.first == snapshots().front().position);
  BOOST_TEST(snapshots().back().earlier.size() == 3U);
  check_booking_is_restored();
}

BOOST_AUTO_TEST_CASE(two_are_kept_however_short_the_retention_and_across_restarts) {
  config.journal.retention = 1ms;
  for (int round = 0; round < 3; ++round) {
    ping_and_run(7);
    BOOST_TEST(snapshots().size() == 2U);
  }
}

BOOST_AUTO_TEST_CASE(a_reader_starts_from_the_nearest_one_or_from_the_earliest_point) {
  ping_and_run(10);
  BOOST_TEST(start_for(12) == 11U);
  BOOST_TEST(start_for(10) == 8U);
  BOOST_TEST(start_for(5) == 5U);
  BOOST_TEST(start_for(4) == 0U);
  const auto taken = snapshots();
  shelf.trim(taken[0].position);
  BOOST_TEST(start_for(4) == 5U);
  chunk_at(taken[0].position).back() ^= 1;
  BOOST_TEST(start_for(4) == 8U);
}

BOOST_AUTO_TEST_CASE(a_recording_may_begin_with_one_at_position_zero) {
  ping_and_run(4);
  Snapshot first = snapshots().front();
  JournalEntry last = entries().back();
  first.position = 0;
  last.base = 0;
  shelf.chunks = encode_snapshot(first, 100);
  shelf.chunks.push_back(encode_journal_entry(last).at(0));
  BOOST_TEST(start_for(9) == 5U);
  BOOST_TEST(start_for(1) == 5U);
}

BOOST_AUTO_TEST_CASE(a_damaged_one_falls_back_to_the_one_before_and_is_replaced) {
  for (const bool wholly : {false, true}) {
    for (const int pings : {4, 7}) {
      Snapshotting world;
      world.ping_and_run(pings);
      std::string& chunk = world.chunk_at(world.snapshots().back().position);
      chunk = wholly ? "rubbish" : chunk.substr(0, chunk.size() - 1) + '?';
      world.check_booking_is_restored();
      BOOST_TEST(label_of(world.shelf.chunks.back()).base ==
                 world.shelf.extent().end - (2 * Shelf::stride));
    }
  }
}

BOOST_AUTO_TEST_CASE(any_one_chunk_of_a_large_one_may_be_damaged_or_missing) {
  ping_and_run(3);
  const auto pieces = encode_snapshot(snapshots().back(), 300);
  BOOST_REQUIRE_GT(pieces.size(), 2U);
  for (const std::size_t index : {std::size_t{0}, std::size_t{1}, pieces.size() - 1}) {
    for (const bool missing : {false, true}) {
      World world;
      world.shelf.chunks.assign(shelf.chunks.begin(), shelf.chunks.end() - 1);
      world.topics = topics;
      for (std::size_t each = 0; each < pieces.size(); ++each) {
        if (each != index || !missing) {
          world.shelf.chunks.push_back(each == index ? "rubbish" : pieces[each]);
        }
      }
      world.send(submit("second"));
      world.run(1s);
      world.run(1s);
      BOOST_TEST(to_text(world.published<Status>().back().status.reason) == "NO_FIT");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_one_with_nothing_before_it_is_refused) {
  ping_and_run(4);
  shelf.trim(snapshots().back().position);
  chunk_at(shelf.first).back() ^= 1;
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("cannot restore from position"));
  BOOST_TEST(take_overs == 1);
}

BOOST_AUTO_TEST_CASE(a_damaged_tick_is_never_passed_over) {
  ping_and_run(5);
  const Shelf sound = shelf;
  // Ticks 6 and 7, which follow the snapshot.
  for (const std::size_t index : {6U, 7U}) {
    for (const bool wholly : {false, true}) {
      shelf = sound;
      std::string& chunk = shelf.chunks.at(index);
      chunk = wholly ? "rubbish" : chunk.substr(0, chunk.size() - 1) + '?';
      const std::string place = "from position " + std::to_string((index * Shelf::stride) + 1);
      BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying(place));
      BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("from a copy"));
    }
  }
  BOOST_TEST(take_overs == 1);
}

BOOST_AUTO_TEST_CASE(a_newer_format_is_refused_by_name) {
  ping_and_run(4);
  // The format's version is the first field of a chunk.
  BOOST_REQUIRE_EQUAL(shelf.chunks.back().at(0), 8);
  shelf.chunks.back().at(1) = 99;
  BOOST_CHECK_EXCEPTION(run(1s), NewerFormat, saying("has format 99"));
}

/// The ticks before it are all there, but a fallback would hide that a newer Weir has been here.
BOOST_AUTO_TEST_CASE(a_newer_snapshot_is_refused_by_name_and_not_worked_round) {
  ping_and_run(4);
  const JournalItem sound = shelf.items(ItemKind::snapshot).back();
  const auto check_refused = [&](std::size_t index, std::string_view words) {
    JournalItem newer = sound;
    newer.payload.at(index) += 2;
    chunk_at(sound.label.base) = split_item(newer).at(0);
    BOOST_CHECK_EXCEPTION(run(1s), NewerFormat, saying(words));
  };
  const std::size_t image_at = sound.payload.find(encode_image(*decode_snapshot(sound).image));
  // A snapshot begins with its format's version, and an image with its number of fields.
  check_refused(1, "wrote it in snapshot format 3");
  check_refused(image_at, "state that this Weir does not know; run a newer Weir");
  BOOST_TEST(take_overs == 1);
}

BOOST_AUTO_TEST_CASE(a_journal_without_its_beginning_is_refused) {
  ping_and_run(4);
  shelf.trim(snapshots().back().position + Shelf::stride);
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("beginning of the journal is gone"));
  shelf.trim(shelf.extent().end);
  BOOST_CHECK_EXCEPTION(run(1s), JournalError, saying("has been emptied"));
}

BOOST_AUTO_TEST_CASE(an_owner_mends_a_journal_that_is_emptied_under_it) {
  config.journal.snapshot_interval = 1h;
  after(1s, [this] { shelf.trim(shelf.extent().end); });
  run(15s);
  BOOST_TEST(snapshots().size() == 1U);
  check_booking_is_restored();
}

BOOST_AUTO_TEST_CASE(an_owner_stops_when_its_journal_is_created_anew) {
  for (const bool idle : {false, true}) {
    Snapshotting world;
    world.after(11s, [&] {
      world.shelf = {};
      if (!idle) {
        world.send(ping("a"));
      }
    });
    BOOST_CHECK_EXCEPTION(world.run(30s), JournalError, saying("created anew"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
