// Decisions are written exactly as the protocol shows them.
#include <fmt/core.h>

#include "codec/decision_codec.hpp"
#include "codec/spelling.hpp"
#include "tests/codec/support.hpp"

namespace weir {
namespace {

DecisionHeader tick_17() {
  return {"weir", 1, 17, WallTime{std::chrono::seconds{1'767'571'201}}};
}

void check_json(const decltype(Decision::payload)& payload, const std::string& expected) {
  BOOST_TEST(encode_decision(tick_17(), {{17, 0}, payload}, Format::json) ==
             R"({"id":"17-0","shard":"weir","epoch":"1","tick":"17",)"
             R"("time":"2026-01-05T00:00:01Z",)" +
                 expected + "}");
}

Place place_of(const std::string& submit) {
  return {.job = payload_of<Submit>(submit).job,
          .attempt = {0, 1},
          .cluster = "east",
          .placement = {.node = "n1", .cards = {{.name = "gpu0", .share = {500}}}}};
}

Migrate migrate_at(Step step) {
  const Place place = place_of(R"({"submit":{"job":"train","spec":"s","resources":{"gpu":0.5}}})");
  Move move{{41, 0},
            {0, 1, 3},
            place.placement,
            {"n2", {{.name = "gpu1", .share = {500}}}, {{{"eth0"}, {"rack2", true}}}},
            {1'000'000'000}};
  return {place.job, std::make_shared<const Move>(std::move(move)), step, "east", "why"};
}

/// `to_text` throws past an enumeration's last value.
template <typename Enum, typename Table, typename NameOf>
void check_spelling(const Table& table, NameOf name_of) {
  for (const auto& [model, wire] : table.pairs) {
    BOOST_TEST(name_of(wire) == (to_text(model).empty() ? "UNSPECIFIED" : to_text(model)));
  }
  BOOST_CHECK_THROW(to_text(static_cast<Enum>(table.pairs.size())), std::out_of_range);
}

BOOST_AUTO_TEST_SUITE(decisions)

BOOST_AUTO_TEST_CASE(a_gangs_peers_and_a_grace) {
  Place place = place_of(R"({"submit":{"job":"train"}})");
  place.peers = std::make_shared<const std::vector<Peer>>(std::vector<Peer>{{0, "n1"}, {1, "n2"}});
  check_holds(encode_decision({}, {{}, place}, Format::json),
              R"("peers":[{"task":0,"node":"n1"},{"task":1,"node":"n2"}])");
  check_json(Release{{"etl"}, {2, 1}, "n1", ReleaseCause::preempted, "", std::chrono::seconds{30}},
             R"("release":{"job":"etl","task":2,"attempt":1,"node":"n1","cause":"PREEMPTED",)"
             R"("grace":"30s"})");
}

BOOST_AUTO_TEST_CASE(a_bare_place) {
  check_json(place_of(R"({"submit":{"job":"train","run":"monday"}})"),
             R"("place":{"job":"train","run":"monday","task":0,"attempt":1,"cluster":"east",)"
             R"("node":"n1","cards":[{"name":"gpu0","milli":500}]})");
}

BOOST_AUTO_TEST_CASE(a_place_holds_all_that_an_executor_needs) {
  Place place = place_of(R"({"submit":{"job":"j","spec":"a\nb","resources":{"cpu":0.5,"gpu":"500m",
      "npu":2,"memory":"1.5Gi","gpu_memory":"2G","bandwidth":19.5e9,"queues":4,"iops":"1k"}}})");
  place.placement.cards = {{"gpu0", "GPU-1", {500}, {2'000'000'000}},
                           {.name = "nic0", .queues = 4}};
  place.placement.paths = {{{"eth0"}, {"rack1", true}}, {{"eth0"}}};
  place.message = "why";
  check_json(place,
             R"("place":{"job":"j","task":0,"attempt":1,"cluster":"east","node":"n1","cards":[)"
             R"({"name":"gpu0","milli":500,"uuid":"GPU-1","memory":"2G"},)"
             R"({"name":"nic0","queues":4}],"links":["eth0","rack1"],"resources":{)"
             R"("bandwidth":"19500M","cpu":"500m","gpu":"0.5","gpu_memory":"2G","iops":"1000",)"
             R"("memory":"1536Mi","npu":"2","queues":"4"},"spec":"a\nb","message":"why"})");
}

BOOST_AUTO_TEST_CASE(every_step_holds_both_ends_and_goes_to_the_node_that_has_it) {
  const std::vector<std::tuple<Step, std::string, std::string>> steps{
      {Step::precopy, "PRECOPY", "n2"},       {Step::sync, "SYNC", "n2"},
      {Step::dual_write, "DUAL_WRITE", "n2"}, {Step::cutover, "CUTOVER", "n2"},
      {Step::release, "RELEASE", "n1"},       {Step::abort, "ABORT", "n2"}};
  for (const auto& [step, name, node] : steps) {
    check_json(migrate_at(step),
               fmt::format(R"("migrate":{{"job":"train","task":0,"attempt":1,"migration":"41-0",)"
                           R"("step":"{}","cluster":"east","node":"{}",)",
                           name, node) +
                   R"("from":{"node":"n1","cards":[{"name":"gpu0","milli":500}]},)"
                   R"("to":{"node":"n2","cards":[{"name":"gpu1","milli":500}],)"
                   R"("links":["eth0","rack2"]},"copy_bps":1000000000.0,)"
                   R"("resources":{"gpu":"0.5"},"spec":"s","message":"why"})");
    BOOST_TEST(decision_key({.payload = migrate_at(step)}) == node);
  }
}

BOOST_AUTO_TEST_CASE(only_commands_want_an_ack) {
  BOOST_TEST(is_command({.payload = Place{}}));
  BOOST_TEST(is_command({.payload = Release{}}));
  BOOST_TEST(is_command({.payload = Migrate{}}));
  BOOST_TEST(!is_command({.payload = Status{}}));
  BOOST_TEST(!is_command({.payload = Reject{}}));
  BOOST_TEST(!is_command({.payload = Pong{}}));
  BOOST_TEST(!is_command({.payload = Notice{}}));
}

BOOST_AUTO_TEST_CASE(the_other_decisions) {
  check_json(Release{{"etl"}, {0, 1}, "n1", ReleaseCause::card_lost, "gpu0 is gone"},
             R"("release":{"job":"etl","task":0,"attempt":1,"node":"n1","cause":"CARD_LOST",)"
             R"("message":"gpu0 is gone"})");
  check_json(Status{{"big"}, {JobState::waiting, Reason::no_fit, "needs 3 gpu"}},
             R"("status":{"job":"big","state":"WAITING","reason":"NO_FIT",)"
             R"("message":"needs 3 gpu"})");
  check_json(Status{{"big", "r"}, {JobState::running}},
             R"("status":{"job":"big","run":"r","state":"RUNNING"})");
  check_json(Reject{"line 7", {"etl"}, "submit.resources.memory", "'2Gx' is not a quantity"},
             R"("reject":{"origin":"line 7","job":"etl","field":"submit.resources.memory",)"
             R"("message":"'2Gx' is not a quantity"})");
  check_json(Notice{NoticeKind::node_lost, "n1", "why"},
             R"("notice":{"kind":"NODE_LOST","node":"n1","message":"why"})");
  check_json(Notice{NoticeKind::holding}, R"("notice":{"kind":"HOLDING"})");
  check_json(Pong{"any text é"}, R"("pong":"any text é")");
  check_json(Pong{}, R"("pong":"")");
  check_json(Pong{"\x1b\xc2\x9b"}, R"("pong":"\u001b\u009b")");
}

BOOST_AUTO_TEST_CASE(protobuf_maps_are_in_the_order_of_their_keys) {
  const Place place =
      place_of(R"({"submit":{"job":"j","resources":{)" + numbered(R"("key#":1)", 10) + "}}}");
  const std::string bytes = encode_decision(tick_17(), {.payload = place}, Format::protobuf);
  std::size_t position = 0;
  for (int index = 0; index < 10; ++index) {
    position = bytes.find("key" + std::to_string(index), position);
  }
  BOOST_TEST(position != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_message_that_is_not_utf8_still_parses) {
  const Decision sent{.payload = Reject{.origin = "\xff", .message = "cut \xe2\x82"}};
  const PublishedDecision read =
      decode_decision(encode_decision(tick_17(), sent, Format::protobuf), Format::protobuf);
  BOOST_TEST(std::get<Reject>(read.decision.payload).message == R"(cut \xe2\x82)");
}

BOOST_AUTO_TEST_CASE(a_time_has_three_or_six_decimals_if_any) {
  const auto json_at = [](std::int64_t count) {
    return encode_decision({.time = WallTime{Duration{count}}}, {.payload = Pong{}}, Format::json);
  };
  check_holds(json_at(1'100'000), "1970-01-01T00:00:01.100Z");
  check_holds(json_at(1'000'100), "1970-01-01T00:00:01.000100Z");
}

BOOST_AUTO_TEST_CASE(keys) {
  BOOST_TEST(decision_key({.payload = place_of(R"({"submit":{"job":"j"}})")}) == "n1");
  BOOST_TEST(decision_key({.payload = Release{.job = {"j"}, .node = "n2"}}) == "n2");
  BOOST_TEST(decision_key({.payload = Status{.job = {"j", "r"}}}) == "j");
  BOOST_TEST(decision_key({.payload = Reject{.job = {"j"}}}) == "j");
  BOOST_TEST(decision_key({.payload = Notice{.node = "n3"}}) == "n3");
  BOOST_TEST(decision_key({.payload = Pong{"p"}}) == "");
}

BOOST_AUTO_TEST_CASE(what_is_no_decision_throws) {
  for (const std::string_view json : {"", R"({"id":"1-0"})", R"({"pong":""})", R"({"ping":""})",
                                      R"({"id":"1-0","status":{"state":"ASLEEP"}})"}) {
    BOOST_CHECK_THROW(decode_decision(json, Format::json), std::runtime_error);
  }
  BOOST_CHECK_THROW(decode_decision("\xff", Format::protobuf), std::runtime_error);
}

BOOST_AUTO_TEST_CASE(the_schemas_spell_every_value_as_the_model_does) {
  check_spelling<JobState>(job_states, v1::JobState::Value_Name<v1::JobState::Value>);
  check_spelling<Step>(migration_steps, v1::Step::Value_Name<v1::Step::Value>);
  check_spelling<Reason>(reasons, v1::Reason::Value_Name<v1::Reason::Value>);
  check_spelling<ReleaseCause>(release_causes,
                               v1::ReleaseCause::Value_Name<v1::ReleaseCause::Value>);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
