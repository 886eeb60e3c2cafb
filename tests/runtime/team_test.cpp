// A team's topic: what it may say, and what it cannot do to the others.
#include <boost/test/unit_test.hpp>

#include "runtime/rejects.hpp"
#include "tests/runtime/world.hpp"

namespace weir::test {
namespace {

class TeamWorld : public World {
 public:
  TeamWorld() {
    config.kafka.teams = {{"ml", "/ml"}};
    config.policy.pools = {{.path = "/ml"}};
  }

  void send_as_team(const std::string& json, int copies = 1) {
    for (int left = copies; left > 0; --left) {
      send(json, Input::teams);
    }
  }

  [[nodiscard]] std::vector<Event> journaled() const {
    std::vector<Event> events;
    for (const JournalEntry& entry : entries()) {
      events.insert(events.end(), entry.tick.events.begin(), entry.tick.events.end());
    }
    return events;
  }
};

BOOST_FIXTURE_TEST_SUITE(teams, TeamWorld)

BOOST_AUTO_TEST_CASE(a_teams_events_are_journaled_with_its_pool_and_with_no_time) {
  send(R"({"time":"2026-01-04T00:00:00Z","submit":{"job":"own","pool":"/ml"}})");
  send_as_team(R"({"time":"2999-01-01T00:00:00Z","submit":{"job":"train","pool":"/ml"}})");
  send_as_team(R"({"time":"2020-01-01T00:00:00Z","cancel":{"job":"own"}})");
  send_as_team(ping("hello"));
  run(1s);

  const std::vector<Event> events = journaled();
  BOOST_REQUIRE_EQUAL(events.size(), 4U);
  BOOST_CHECK(events[0].scope.empty() && events[0].time);
  BOOST_CHECK(events[1].scope == "/ml" && !events[1].time);
  BOOST_CHECK(events[2].scope == "/ml" && !events[2].time);
  BOOST_TEST(published<Pong>().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_team_cannot_speak_for_nodes_or_for_the_shard) {
  const std::vector<std::pair<std::string, std::string>> payloads{
      {"node", R"({"name":"n2"})"},
      {"node_removed", R"({"name":"n1"})"},
      {"link", R"({"name":"rack1","bandwidth":"1G"})"},
      {"link_removed", R"({"name":"rack1"})"},
      {"sample", R"({"node":"n1","healthy":false})"},
      {"report", R"({"node":"n1"})"},
      {"ack", R"({"decision":"2-0"})"},
      {"finish", R"({"job":"train"})"},
      {"drain", R"({"node":"n1"})"},
      {"undrain", R"({"node":"n1"})"},
      {"pause_migration", "{}"},
      {"resume_migration", "{}"}};
  send(node("n1"));
  for (const auto& [name, body] : payloads) {
    send_as_team(std::string{"{\""}.append(name).append("\":").append(body).append("}"));
  }
  send_as_team(R"({"time":"2026-01-05T00:00:00Z"})");
  run(1s);

  const auto rejects = published<Reject>();
  BOOST_REQUIRE_EQUAL(rejects.size(), payloads.size() + 1);
  for (std::size_t index = 0; index < payloads.size(); ++index) {
    BOOST_TEST(rejects[index].field == payloads[index].first);
    BOOST_TEST(
        rejects[index].message.starts_with("topic weir.team.ml is a team's, bound to pool /ml"));
  }
  BOOST_TEST(journaled().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_team_cannot_claim_that_its_job_runs_already) {
  send(node("n1"));
  send_as_team(R"({"submit":{"job":"a","pool":"/ml","adopt":{"node":"n1"}}})");
  send_as_team(R"({"submit":{"job":"b","pool":"/ml","supervised":true}})");
  run(1s);

  const auto rejects = published<Reject>();
  BOOST_REQUIRE_EQUAL(rejects.size(), 2U);
  BOOST_TEST(rejects[0].field == "submit.adopt");
  BOOST_TEST(rejects[1].field == "submit.supervised");
}

BOOST_AUTO_TEST_CASE(a_flood_takes_a_tenth_of_each_tick_and_hides_no_other_reject) {
  config.engine.events_per_tick = 1000;
  send(node("n1"));
  send_as_team("junk", 5000);
  after(300ms, [this] {
    send(R"({"sample":{"node":"n1"}})", Input::metrics);
    for (int index = 0; index < 20; ++index) {
      send("junk");
    }
  });
  run(2s);

  BOOST_TEST(most_in_hand == 121U);
  const auto is_not_the_teams = [](const Reject& reject) {
    return reject.origin.starts_with("topic weir.events");
  };
  BOOST_TEST(std::ranges::count_if(published<Reject>(), is_not_the_teams) == 20);
  BOOST_TEST(published<Reject>().size() < rejects_per_tick + 200);
  BOOST_TEST(entries().back().positions.at(2).next_offset == 5000);
  for (std::size_t index = 1; index < decisions.size(); ++index) {
    BOOST_REQUIRE(decisions[index - 1].decision.id < decisions[index].decision.id);
  }
}

BOOST_AUTO_TEST_CASE(a_team_that_lags_stops_no_clock) {
  config.engine.events_per_tick = 10;
  config.policy.placement.ack_timeout = 2s;
  send(node("n1"));
  send(R"({"submit":{"job":"train","pool":"/ml","resources":{"gpu":1}}})");
  send_as_team(ping("flood"), 1000);
  run(3s);

  BOOST_TEST(published<Pong>().size() < 400U);
  BOOST_CHECK(published<Release>().at(0).cause == ReleaseCause::timed_out);
}

BOOST_AUTO_TEST_CASE(a_teams_record_counts_once_whatever_becomes_of_a_commit) {
  fates = {{2, Fate::aborted}, {4, Fate::committed_unknown_to_us}};
  send_as_team(ping("once"));
  run(5s);
  BOOST_TEST(take_overs == 3);
  BOOST_TEST(published<Pong>().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
