// format_1 is a standalone directory as Weir 0.1.0 left it. Never write it again: journals and
// snapshots like these are on people's disks and brokers.
#include <regex>

#include "connectors/file/line_source.hpp"
#include "connectors/file/local_journal.hpp"
#include "runtime/recovery.hpp"
#include "tests/file/support.hpp"

namespace weir::test {

/// In the snapshot, `done` has ended, `fixed` runs on n3, and `moving` is leaving the drained n1
/// for n2, with its PRECOPY unanswered. `late` is submitted after the snapshot, and waits.
struct FormatOne : Folder {
  FormatOne() { std::filesystem::copy(WEIR_SOURCE_DIR "/tests/file/format_1", path); }

  std::filesystem::path file = path / "journal.weir";
};

BOOST_FIXTURE_TEST_SUITE(format_1, FormatOne)

BOOST_AUTO_TEST_CASE(the_snapshot_and_the_rest_equal_the_whole_journal) {
  JournalFileReader reader{file};
  const std::int64_t end = reader.extent().end;
  Replica replica{reader, 1};
  BOOST_TEST(replica.end().tick > 1U);
  BOOST_TEST(replica.engine().inspect().ledger.find("late") == std::string::npos);
  replica.catch_up(end, {});

  Engine whole;
  History history{reader};
  BOOST_REQUIRE(!history.open([](const Checkpoint&) { return false; }));
  while (!history.reached(end)) {
    if (const std::optional<JournalEntry> entry = history.next()) {
      whole.restore(std::make_shared<const Tick>(entry->tick), entry->effects);
    }
  }
  // That snapshot does not say since when a task runs or a job waits.
  const auto ledger_of = [](Engine& engine) {
    return std::regex_replace(engine.inspect().ledger, std::regex("( |waiting_)since=\\w+"), "");
  };
  BOOST_TEST(ledger_of(replica.engine()) == ledger_of(whole));
  BOOST_TEST(whole.inspect().ledger.find("late") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(this_weir_goes_on_where_that_one_stopped) {
  const std::string before = read("decisions.jsonl");
  append("events.jsonl", R"({"ack":{"decision":"7-1"}})"
                         "\n" +
                             submit("done") + "\n" +
                             R"({"finish":{"job":"fixed"}})"
                             "\n");
  LocalJournal journal{file, clock};
  LineSource source{path, clock};
  const std::stop_source stop;
  clock.after(1s, [&] { stop.request_stop(); });
  run_live(clock.config, {source, journal, clock, clock, clock}, stop.get_token());

  std::istringstream lines{read("decisions.jsonl").substr(before.size())};
  for (std::string line; std::getline(lines, line);) {
    BOOST_TEST(clock.decisions.emplace_back(decode_decision(line, Format::json)).header.epoch ==
               2U);
  }
  BOOST_TEST(to_text(clock.published<Migrate>().at(0).step) == "SYNC");
  BOOST_TEST(clock.published<Reject>().at(0).job.name == "done");
  BOOST_REQUIRE_EQUAL(clock.published<Place>().size(), 1U);
  BOOST_TEST(clock.published<Place>()[0].job->key.name == "late");
  BOOST_TEST(clock.published<Place>()[0].placement.node == "n3");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
