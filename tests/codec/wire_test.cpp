// Samples are read and written without generated code, and must come out as if by it.
#include "codec/sample_decoder.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "tests/codec/random_model.hpp"
#include "tests/codec/support.hpp"
#include "weir/v1/events.pb.h"
#include "weir/v1/journal.pb.h"

namespace weir {
namespace {

Event random_sample_event(RandomModel& random) {
  Event event;
  while (!std::holds_alternative<Sample>(event.payload)) {
    event = random.event();
  }
  return event;
}

/// Whether the short cut takes the record. If it does, the long way must give the same.
bool takes_short_cut(const std::string& record) {
  Event event;
  if (!read_plain_sample(record, event)) {
    return false;
  }
  BOOST_TEST_INFO_SCOPE(printable(record, 2000));
  v1::Event parsed;
  BOOST_REQUIRE(parsed.ParseFromString(record) && parsed.has_sample());
  BOOST_REQUIRE(std::get<Sample>(event.payload) == read_sample(parsed.sample(), {}));
  BOOST_REQUIRE(event.time ==
                (parsed.has_time() ? std::optional{read_time(parsed.time(), {})} : std::nullopt));
  return true;
}

BOOST_AUTO_TEST_SUITE(wire)

BOOST_AUTO_TEST_CASE(the_short_cut_takes_every_usual_sample_and_no_bad_one) {
  RandomModel random{11};
  int taken = 0;
  int passed_on = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string record = encode_event(random_sample_event(random), Format::protobuf);
    BOOST_REQUIRE(takes_short_cut(record));
    for (int variant = 0; variant < 40; ++variant) {
      ++(takes_short_cut(random.damage(record)) ? taken : passed_on);
    }
  }
  BOOST_TEST(taken > 100);
  BOOST_TEST(passed_on > 100);
}

BOOST_AUTO_TEST_CASE(fields_out_of_order_go_the_long_way) {
  const Event sample{.payload = Sample{.node = "n1", .cards = {{"gpu0", 0.5}}}};
  const Event time{.time = WallTime{std::chrono::seconds{7}}};
  const std::string record =
      encode_event(sample, Format::protobuf) + encode_event(time, Format::protobuf);
  BOOST_TEST(!takes_short_cut(record));
  const Event event = accepted(record, Format::protobuf);
  BOOST_CHECK(event.time == time.time);
  BOOST_CHECK(std::get<Sample>(event.payload) == std::get<Sample>(sample.payload));
}

BOOST_AUTO_TEST_CASE(the_short_cut_keeps_the_limits_on_a_whole_sample) {
  const auto takes = [](const Sample& sample) {
    return takes_short_cut(encode_event({.payload = sample}, Format::protobuf));
  };
  Sample many{.node = "n1"};
  while (many.cards.size() < limits::cards_per_node) {
    many.cards.push_back({std::to_string(many.cards.size())});
  }
  BOOST_TEST(takes(many));
  many.cards.push_back({"one more"});
  BOOST_TEST(!takes(many));
  BOOST_TEST(!takes({.node = "n1", .cards = {{"gpu0"}, {"gpu0"}}}));
  BOOST_TEST(!takes({.cards = {{"gpu0"}}}));
  BOOST_TEST(!takes({.healthy = true}));
}

BOOST_AUTO_TEST_CASE(a_journal_entry_has_the_bytes_that_protobuf_would_write) {
  RandomModel random{12};
  for (int round = 0; round < 100; ++round) {
    JournalEntry entry = random.entry();
    entry.tick.events.push_back({.payload = Sample{}});
    entry.tick.events.push_back(random_sample_event(random));
    JournalReader reader;
    std::optional<JournalItem> item;
    for (const std::string& chunk : encode_journal_entry(entry)) {
      item = reader.read(chunk);
    }
    v1::JournalEntry parsed;
    BOOST_REQUIRE(parsed.ParseFromString(item.value().payload));
    parsed.DiscardUnknownFields();
    BOOST_REQUIRE(parsed.SerializeAsString() == item->payload);
    BOOST_REQUIRE(parsed.events(parsed.events_size() - 2).has_sample());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
