// Leases, their windows in real time zones, rules and overflow groups, as a file gives them.
#include <absl/time/time.h>

#include <boost/test/unit_test.hpp>

#include "codec/field.hpp"
#include "codec/time.hpp"
#include "config_file.hpp"
#include "core/lending/calendar.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

struct LendingFile : ConfigFile {
  [[nodiscard]] Policy lease_in(const std::string& zone, const std::string& windows) const {
    return load(fmt::format("leases: [{{cluster: prod, timezone: {}, windows: [{}]}}]", zone,
                            windows))
        .policy;
  }

  /// "open until 2026-03-29T04:00:00Z".
  static std::string state_at(const Policy& policy, std::string_view time) {
    const Opening opening =
        LeaseCalendar(policy, "prod", parse_time(time, {})).governing({})->opening;
    return fmt::format("{} until {}", opening.open ? "open" : "closed",
                       opening.until ? time_text(*opening.until) : "ever");
  }

  void refuses(const std::string& yaml, const std::string& part) const {
    BOOST_TEST(fault(yaml).find(part) != std::string::npos, yaml << " gives: " << fault(yaml));
  }
};

BOOST_FIXTURE_TEST_SUITE(lending_settings, LendingFile)

BOOST_AUTO_TEST_CASE(a_window_belongs_to_the_day_on_which_it_starts) {
  const Policy policy = lease_in("Asia/Shanghai", R"({days: [Fri], start: "22:00", end: "06:00"})");
  BOOST_TEST(state_at(policy, "2026-01-09T03:00:00+08:00") == "closed until 2026-01-09T14:00:00Z");
  BOOST_TEST(state_at(policy, "2026-01-09T22:00:00+08:00") == "open until 2026-01-09T22:00:00Z");
  BOOST_TEST(state_at(policy, "2026-01-10T03:00:00+08:00") == "open until 2026-01-09T22:00:00Z");
  BOOST_TEST(state_at(policy, "2026-01-10T06:00:00+08:00") == "closed until 2026-01-16T14:00:00Z");
}

BOOST_AUTO_TEST_CASE(a_night_has_seven_hours_in_spring_and_nine_in_autumn) {
  const Policy policy = lease_in("Europe/Berlin", R"({start: "22:00", end: "06:00"})");
  BOOST_TEST(state_at(policy, "2026-03-28T21:00:00Z") == "open until 2026-03-29T04:00:00Z");
  BOOST_TEST(state_at(policy, "2026-10-24T20:00:00Z") == "open until 2026-10-25T05:00:00Z");
  BOOST_TEST(state_at(policy, "2061-10-29T20:00:00Z") == "open until 2061-10-30T05:00:00Z");
}

BOOST_AUTO_TEST_CASE(a_skipped_time_is_the_change_and_a_repeated_one_the_first) {
  const Policy policy =
      lease_in("America/New_York", R"({days: Sun, start: "01:30", end: "02:30"})");
  BOOST_TEST(state_at(policy, "2026-03-08T06:30:00Z") == "open until 2026-03-08T07:00:00Z");
  BOOST_TEST(state_at(policy, "2026-11-01T05:00:00Z") == "closed until 2026-11-01T05:30:00Z");
  BOOST_TEST(state_at(policy, "2026-11-01T06:10:00Z") == "open until 2026-11-01T07:30:00Z");
  const Policy skipped =
      lease_in("America/New_York", R"({days: Sun, start: "02:10", end: "02:30"})");
  BOOST_TEST(state_at(skipped, "2026-03-02T00:00:00Z") == "closed until 2026-03-15T06:10:00Z");
}

BOOST_AUTO_TEST_CASE(windows_that_touch_are_one) {
  BOOST_TEST(state_at(lease_in("UTC", "{days: Sat-Sun}, {days: Mon, end: 6:00}"),
                      "2026-01-10T01:00:00Z") == "open until 2026-01-12T06:00:00Z");
  BOOST_TEST(state_at(lease_in("UTC", "{days: Mon-Sun}"), "2026-01-10T01:00:00Z") ==
             "open until ever");
}

BOOST_AUTO_TEST_CASE(a_year_of_windows_agrees_with_the_zones_own_clock) {
  for (const std::string name : {"Europe/London", "America/Santiago", "Australia/Lord_Howe",
                                 "Pacific/Kiritimati", "Asia/Kathmandu", "Pacific/Pago_Pago"}) {
    const Policy policy = lease_in(name, R"({days: [Mon, Sat], start: "21:30", end: "06:15"})");
    absl::TimeZone zone;
    BOOST_REQUIRE(absl::LoadTimeZone(name, &zone));
    const WallTime first = parse_time("2026-01-01T00:00:00Z", {});
    for (WallTime time = first; time < first + (365 * 24h); time += 45min) {
      const absl::CivilMinute local =
          absl::ToCivilMinute(absl::FromUnixMicros(time.time_since_epoch().count()), zone);
      const absl::CivilMinute shifted = local - ((21 * 60) + 30);
      const absl::Weekday day = absl::GetWeekday(shifted);
      const bool open = (day == absl::Weekday::monday || day == absl::Weekday::saturday) &&
                        (shifted.hour() * 60) + shifted.minute() < (8 * 60) + 45;
      BOOST_REQUIRE_MESSAGE(
          opening_of(policy.leases[0].windows, policy.zones.at(name), time).open == open,
          name << " at " << time_text(time));
    }
  }
}

BOOST_AUTO_TEST_CASE(days_times_and_percents_may_be_typed_in_several_ways) {
  const Policy policy = lease_in("UTC", R"({days: [Mon, Tue, Wed], start: "09:00", end: "24:00"})");
  BOOST_TEST((policy == lease_in("UTC", "{days: mon-WEDNESDAY, start: 9:00:00, end: 00:00}")));
  BOOST_TEST((policy == lease_in("UTC", "{days: 'We, Tues, Mo', start: 09:00}")));
  BOOST_TEST(load("leases: [{cluster: a, max_percent: {gpu: 50%}}]")
                 .policy.leases[0]
                 .max_percent.at("gpu") == 50);
}

BOOST_AUTO_TEST_CASE(a_lease_with_no_name_is_named_after_its_cluster) {
  const auto leases =
      load("leases: [{cluster: a}, {cluster: a}, {cluster: b, name: a-2}]").policy.leases;
  BOOST_TEST(leases[0].name == "a");
  BOOST_TEST(leases[1].name == "a-3");
}

BOOST_AUTO_TEST_CASE(a_bad_lease_is_refused_by_name) {
  for (const std::string zone :
       {"Mars/Olympus", "localtime", "/etc/localtime", "Europe/../UTC", "europe/berlin"}) {
    refuses("leases: [{cluster: prod, timezone: " + zone + "}]",
            "FILE:1: leases[0].timezone: '" + zone + "' is not a known time zone");
  }
  refuses("leases: [{name: night, cluster: a, windows: [{start: 22:00, end: 22:00}]}]",
          "leases[0].windows[0]: the window is empty, as it ends when it starts; for whole days "
          "write 00:00 to 24:00 (lease 'night')");
  refuses("leases: [{cluster: a, windows: [{days: []}]}]", "the window is empty");
  refuses("leases: [{cluster: a, windows: [{}]}]", "the window is empty");
  refuses("leases: [{cluster: a, windows: []}]", "would never be open");
  refuses("leases: [{cluster: a, windows: [{days: [Fry]}]}]", "'Fry' is no day");
  refuses("leases: [{cluster: a, windows: [{start: 25:00}]}]", "'25:00' is not allowed");
  refuses("leases: [{cluster: a, max_percent: {gpu: 150}}]", "max_percent.gpu: '150'");
  refuses("leases: [{cluster: a, max: {GPU: 1}}]", "did you mean 'gpu'?");
  refuses("leases: [{selector: {a: b}}]", "needs the key 'cluster'");
}

BOOST_AUTO_TEST_CASE(rules_that_leave_some_job_no_place_are_refused_by_name) {
  refuses(
      "rules: [{name: eu, pool: /ml, require: {region: eu}}, {name: us, pool: /ml/x, require: "
      "{region: us}}]",
      "rules 'eu' and 'us' contradict each other");
  refuses(
      "rules: [{name: a, require: {r: [x, y]}}, {name: b, forbid: {r: x}}, {name: c, labels: {k: "
      "v}, forbid: {r: y}}]",
      "rules 'a' and 'b' and 'c' contradict");
  refuses("rules: [{name: a, models: [H100]}, {name: b, pool: /p, models: A10}]",
          "together permit no model");
  refuses("rules: [{name: a, require: {r: x}, forbid: {r: x}}]", "rule 'a' contradicts itself");
  refuses("rules: [{name: a, pool: /p, apart_from: /p/q}]",
          "contradicts itself: /p/q lies within its own pool, /p (rule 'a')");
  BOOST_TEST(fault("rules: [{name: eu, pool: /ml, require: {region: eu}}, {name: us, pool: /mlx, "
                   "require: {region: us}}]") == "");
}

BOOST_AUTO_TEST_CASE(a_rule_that_would_do_nothing_is_refused) {
  refuses("rules: [{name: a, pool: /p}]", "asks nothing");
  refuses("rules: [{name: a, require: {r: []}}]", "the list is empty");
  refuses("rules: [{name: a, forbid: {r: 'us, cn'}}]", "write several as a list");
  refuses("rules: [{name: a, models: x}, {name: a, models: x}]", "named twice");
  refuses("rules: [{name: a, pool: /lm, models: x}]\npools: [{path: /ml/x}]",
          "there is no pool /lm");
}

BOOST_AUTO_TEST_CASE(a_bad_overflow_group_is_refused) {
  refuses("overflow: [{name: a, resources: {gpu: 0.5}, max_nodes: 1}]",
          "a whole number of gpu cards");
  refuses("overflow: [{name: a, resources: {gpu: 1}}]", "needs the key 'max_nodes'");
  refuses("overflow: [{name: a, resources: {gpu: 1}, max_nodes: 1, budget: 5}]", "needs a 'price'");
  refuses("overflow: [{name: a, resources: {gpu: 1}, max_nodes: 1}]\nleases: [{cluster: a}]",
          "has a lease");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
