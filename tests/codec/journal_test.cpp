// The journal is exact, notices damage, and stays readable.
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <set>

#include "core/model/limits.hpp"
#include "tests/codec/random_model.hpp"
#include "tests/codec/same.hpp"
#include "tests/codec/support.hpp"
#include "weir/v1/journal.pb.h"

namespace weir {
namespace {

using namespace std::chrono_literals;

std::vector<JournalEntry> read_all(const std::vector<std::string>& records) {
  JournalReader reader;
  std::vector<JournalEntry> entries;
  for (const std::string& record : records) {
    const std::optional<JournalItem> item = reader.read(record);
    BOOST_REQUIRE(reader.incomplete() == !item);
    if (item) {
      entries.push_back(decode_journal_entry(*item));
    }
  }
  return entries;
}

std::string journal_error(const std::vector<std::string>& records) {
  try {
    read_all(records);
  } catch (const JournalError& error) {
    return error.what();
  }
  return "no error";
}

/// What journal_format_1.hex holds. It knows nothing of migration, prediction or service classes,
/// so those read as their defaults; every other field is set.
JournalEntry format_1_entry() {
  const HostResources host{{1500}, {2048}, {{"iops", {3000}}}};
  const auto node = std::make_shared<const NodeSpec>(
      NodeSpec{"n1",
               "east",
               {{"zone", "a"}},
               host,
               {{"eth0", {25}}},
               {{"nic0", CardKind::nic, "CX6", "u0", {64}, 8, {"eth0", "rack1"}}}});
  const SharedLinkSpec link{"rack1", "east", {100}};
  const JobKey key{"train", "monday"};
  const Demand demand{{host, {Milli{500}, Milli{1000}, Milli{2000}}, {32}, 4, {5}},
                      {"A10"},
                      {{"zone", "a"}},
                      5ms,
                      0.01};
  const auto job = std::make_shared<const JobSpec>(JobSpec{
      key, JobKind::stateful, "/ml", -3, 4, 2, demand, true, true, 1s, 2s, WallTime{3s}, "spec"});
  const Sample sample{"n1",
                      {{"eth0", BitsPerSecond{4}, 0.0001, 1ms, true}},
                      {{"nic0", 0.5, false}},
                      {{key, 1, BitsPerSecond{3}}},
                      Milli{12'500},
                      Bytes{9},
                      true};
  Policy policy{{6s, 0.5, 300ms, 3s, 90s, 0.05, 0.1, 0.02},
                {"best-fit", 30s, 2s, 10min, 1h, 77, 88}};
  policy.migration.defrag_moves = 0;  // As in every journal from before that setting.
  const Placement placement{
      "n1", {{"nic0", "u0", {500}, {32}, 4}}, {{{"eth0", false}, {"rack1", true}}}};
  const AttemptId attempt{1, 2};
  const EngineTime later{70s};
  return {{17,
           2,
           {WallTime{1'767'571'200s + 1us}, EngineTime{10s}, EngineTime{9s}},
           policy,
           {{WallTime{5s}},
            {{}, SetNode{node}},
            {{}, RemoveNode{"n2"}},
            {{}, SetLink{link}},
            {{}, RemoveLink{"rack2"}},
            {{}, sample},
            {{}, Submit{job}},
            {{}, Ack{{16, 3}, "no", true}},
            {{}, Finish{key, 1, 2, "exit 1"}},
            {{}, Cancel{key}},
            {{}, Ping{"ping"}}}},
          {{{}, "east", NodeSet{node}},
           {{}, "east", NodeRemoved{"n2"}},
           {{}, "east", LinkSet{link}},
           {{}, "east", LinkRemoved{"rack2"}},
           {{}, "east", HealthSet{"n1", Part::card, "nic0", true}},
           {{}, "", SamplesObserved{}},
           {key, "", JobSet{job}},
           {key, "east", Placed{attempt, placement, later, "here"}, DecisionId{17, 1}},
           {key, "east", Confirmed{attempt}},
           {key, "", Extended{attempt, later}},
           {key, "east", Withdrawn{attempt, "n1", ReleaseCause::link_lost, "lost", later}},
           {key, "east", Freed{attempt}},
           {key, "", BackedOff{1, later, "n1", "refused"}},
           {key, "", Requeued{1}},
           {key, "", TasksEnded{1, "exit 1"}},
           {key, "", JobClosed{JobState::dropped}},
           {key, "", StatusSet{{JobState::waiting, Reason::congested, "full"}}},
           {key, "", JobRetired{JobState::failed}},
           {{}, "", RunsForgotten{6}},
           {{}, "", Pinged{"ping"}}},
          {{"weir.events", 3, 42}},
          "0.1.0"};
}

BOOST_AUTO_TEST_SUITE(journal)

// Never write the fixture again: journals like it are on people's brokers.
BOOST_AUTO_TEST_CASE(format_1_stays_readable) {
  std::istringstream lines{source_text("tests/codec/journal_format_1.hex")};
  std::vector<std::string> records;
  for (std::string line; std::getline(lines, line);) {
    records.push_back(absl::HexStringToBytes(line));
  }
  BOOST_TEST(records.size() > 1U);
  BOOST_CHECK(same(read_all(records), {format_1_entry()}));
}

BOOST_AUTO_TEST_CASE(entries_read_back_exactly_at_any_chunk_size) {
  RandomModel random{4};
  std::vector<JournalEntry> entries{JournalEntry{.tick = {.epoch = 0}}};
  std::vector<std::string> records = encode_journal_entry(entries.front());
  for (int round = 0; round < 200; ++round) {
    const JournalEntry& entry = entries.emplace_back(random.entry());
    const auto most = static_cast<std::size_t>(64 + random.up_to(3000));
    for (const std::string& record : encode_journal_entry(entry, most)) {
      BOOST_REQUIRE(record.size() <= most);
      records.push_back(record);
    }
  }
  const std::vector<JournalEntry> read = read_all(records);
  BOOST_REQUIRE(same(read, entries));
  BOOST_CHECK(encode_journal_entry(read.back()) == encode_journal_entry(entries.back()));

  std::set<std::size_t> kinds;
  for (const Effect& effect : entries.back().effects) {
    kinds.insert(effect.change.index());
  }
  BOOST_TEST(kinds.size() == std::variant_size_v<Change>);
}

BOOST_AUTO_TEST_CASE(an_entry_may_be_far_larger_than_a_record) {
  JournalEntry entry;
  entry.effects.assign(3, {.change = Pinged{std::string(2 * limits::record_bytes, 'x')}});
  const std::vector<std::string> records = encode_journal_entry(entry);
  BOOST_TEST(records.size() == 7U);
  BOOST_CHECK(same(read_all(records), {entry}));
}

BOOST_AUTO_TEST_CASE(the_job_of_a_placement_migration_or_hold_is_left_out) {
  const auto job = std::make_shared<const JobSpec>(JobSpec{.key = {"train"}});
  const auto move = std::make_shared<const Move>();
  const JournalEntry with{.effects = {{.change = Placed{.job = job}},
                                      {.change = Migrated{.move = move, .job = job}},
                                      {.change = RoomHeld{.job = job}}}};
  const JournalEntry without{.effects = {{.change = Placed{}},
                                         {.change = Migrated{.move = move}},
                                         {.change = RoomHeld{}}}};
  BOOST_CHECK(encode_journal_entry(with) == encode_journal_entry(without));
}

BOOST_AUTO_TEST_CASE(the_peers_of_a_gang_are_written_once_and_shared_again) {
  const auto gang_on = [](const std::string& node) {
    return std::make_shared<const std::vector<Peer>>(std::vector<Peer>{{0, node}, {1, "n2"}});
  };
  const Peers first = gang_on("first-node");
  JournalEntry entry;
  for (const Peers& peers : {first, Peers{}, first, gang_on("first-node"), gang_on("n1"), first}) {
    entry.effects.push_back({.change = Placed{.peers = peers}});
    entry.effects.push_back({.change = Requeued{}});
  }
  const std::vector<std::string> records = encode_journal_entry(entry);
  const std::vector<std::string> pieces = absl::StrSplit(records.at(0), "first-node");
  BOOST_TEST(pieces.size() == 3U);

  const JournalEntry read = read_all(records).at(0);
  BOOST_CHECK(same(read, entry));
  const auto peers_of = [&](std::size_t place) {
    return std::get<Placed>(read.effects.at(2 * place).change).peers;
  };
  BOOST_CHECK(peers_of(0) == peers_of(2) && peers_of(0) == peers_of(3));
  BOOST_TEST(same_effect(read.effects[4], entry.effects[0]));
  BOOST_TEST(!same_effect(read.effects[8], entry.effects[0]));
}

BOOST_AUTO_TEST_CASE(every_flipped_bit_is_noticed) {
  const JournalEntry entry{
      .tick = {.number = 5}, .engine_version = std::string(40, 'v'), .base = 3};
  const std::vector<std::string> records = encode_journal_entry(entry, 80);
  BOOST_REQUIRE(records.size() == 2U);
  for (std::size_t record = 0; record < records.size(); ++record) {
    for (std::size_t bit = 0; bit < 8 * records[record].size(); ++bit) {
      std::vector<std::string> damaged = records;
      char& byte = damaged[record][bit / 8];
      byte = static_cast<char>(byte ^ (1 << (bit % 8)));
      BOOST_TEST_INFO("record " << record << ", bit " << bit);
      BOOST_TEST(journal_error(damaged) != "no error");
    }
  }
}

BOOST_AUTO_TEST_CASE(missing_and_foreign_chunks_are_named) {
  JournalEntry entry = format_1_entry();
  const std::vector<std::string> chunks = encode_journal_entry(entry, 200);
  ++entry.tick.epoch;
  const std::vector<std::string> rival = encode_journal_entry(entry, 200);
  ++entry.tick.number;
  const std::vector<std::string> next = encode_journal_entry(entry, 200);

  check_holds(journal_error({chunks[1]}), "found chunk 1 of tick 17, expected chunk 0 of tick 17");
  check_holds(journal_error({chunks[0], chunks[2]}), "found chunk 2 of tick 17, expected chunk 1");
  check_holds(journal_error({chunks[0], chunks[0]}), "found chunk 0 of tick 17, expected chunk 1");
  check_holds(journal_error({chunks[0], next[0]}), "of tick 18, expected chunk 1 of tick 17");
  check_holds(journal_error({chunks[0], rival[1]}), "chunk 1 of the journal's tick 17 is damaged");
  check_holds(journal_error({R"({"ping":"a"})"}), "not written by Weir");
  check_holds(journal_error({""}), "not written by Weir");
}

BOOST_AUTO_TEST_CASE(a_newer_format_is_refused_by_name) {
  v1::JournalChunk chunk;
  chunk.set_format_version(journal_format_version + 1);
  check_holds(journal_error({chunk.SerializeAsString()}), "has format 2");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
