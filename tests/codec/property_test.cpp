// Seeded properties: what is written reads back the same, and no input does harm.
#include <google/protobuf/util/json_util.h>

#include "codec/decision_codec.hpp"
#include "codec/text.hpp"
#include "tests/codec/random_model.hpp"
#include "tests/codec/same.hpp"
#include "tests/codec/support.hpp"
#include "weir/v1/decisions.pb.h"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

constexpr std::array formats{Format::protobuf, Format::json};

void check_published(const Decision& decision) {
  const DecisionHeader header{"weir", 2, decision.id.tick, WallTime{Duration{1'500'001}}};
  for (const Format format : formats) {
    const std::string bytes = encode_decision(header, decision, format);
    BOOST_TEST_INFO(printable(bytes, 2000));
    BOOST_REQUIRE(same(decode_decision(bytes, format), PublishedDecision{header, decision}));
    BOOST_REQUIRE(format != Format::json || is_printable(bytes));
  }
}

void check_resent(const Event& event) {
  for (const Format format : formats) {
    const std::string bytes = encode_event(event, format);
    BOOST_TEST_INFO(printable(bytes, 2000));
    BOOST_REQUIRE(same(accepted(bytes, format), event));
  }
}

/// Whether Protobuf's own parser makes the same message of both forms.
template <typename Message>
bool forms_agree(const std::string& json, const std::string& binary) {
  Message from_json;
  Message from_binary;
  return google::protobuf::util::JsonStringToMessage(json, &from_json).ok() &&
         from_binary.ParseFromString(binary) &&
         from_json.DebugString() == from_binary.DebugString();
}

BOOST_AUTO_TEST_SUITE(properties)

BOOST_AUTO_TEST_CASE(the_comparison_sees_through_pointers) {
  const auto submit = [](std::int32_t tasks) {
    return Event{.payload = Submit{std::make_shared<const JobSpec>(JobSpec{.tasks = tasks})}};
  };
  BOOST_TEST(same(submit(2), submit(2)));
  BOOST_TEST(!same(submit(2), submit(3)));
  BOOST_TEST(!same(Effect{.change = Requeued{1}}, Effect{.change = Requeued{2}}));
  BOOST_TEST(!same(Effect{}, Effect{.decision = DecisionId{}}));
}

BOOST_AUTO_TEST_CASE(events_and_decisions_read_back) {
  RandomModel random{1};
  for (int round = 0; round < 1000; ++round) {
    check_resent(random.event());
    check_published(random.decision());
  }
}

BOOST_AUTO_TEST_CASE(the_json_is_protobufs_json) {
  RandomModel random{2};
  for (int round = 0; round < 300; ++round) {
    const Event event = random.event();
    BOOST_REQUIRE(forms_agree<v1::Event>(encode_event(event, Format::json),
                                         encode_event(event, Format::protobuf)));
    const Decision decision = random.decision();
    BOOST_REQUIRE(forms_agree<v1::Decision>(encode_decision({}, decision, Format::json),
                                            encode_decision({}, decision, Format::protobuf)));
  }
}

BOOST_AUTO_TEST_CASE(damaged_events_are_rejected_or_fit_for_the_journal) {
  RandomModel random{3};
  int rejects = 0;
  JournalEntry taken;
  for (int round = 0; round < 4000; ++round) {
    const Event event = random.event();
    for (const Format format : formats) {
      const auto result = decode_event(random.damage(encode_event(event, format)), format);
      if (const Reject* reject = std::get_if<Reject>(&result)) {
        BOOST_REQUIRE(!reject->message.empty());
        check_published({.payload = *reject});
        ++rejects;
      } else {
        taken.tick.events.push_back(std::get<Event>(result));
      }
    }
  }
  BOOST_TEST(rejects > 1000);
  BOOST_TEST(taken.tick.events.size() > 100U);
  const std::vector<std::string> chunks = encode_journal_entry(taken, std::size_t{1} << 30U);
  BOOST_CHECK(same(decode_journal_entry(JournalReader{}.read(chunks.at(0)).value()), taken));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
