// Each format, as its producers write it and as they do not.
#include "telemetry/formats.hpp"

#include <random>

#include "tests/telemetry/support.hpp"

namespace weir::telemetry {
namespace {

using enum TelemetryFormat;
using namespace std::string_literals;

Parsed all_of(std::string_view bytes, TelemetryFormat format) {
  return parse(bytes, format, [](std::string_view) { return true; });
}

std::string field(int number, const std::string& bytes) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

std::string fixed(int number, std::uint64_t value) {
  const auto bytes = std::bit_cast<std::array<char, 8>>(value);
  return static_cast<char>(number << 3 | 1) + std::string{bytes.begin(), bytes.end()};
}

/// The metric `m` with the label a="x y", the value 37 and the time `start`.
std::vector<std::pair<TelemetryFormat, std::string>> same_point() {
  const std::string point = fixed(3, 1'790'000'000'000'000'000) + fixed(6, 37);
  return {
      {prometheus, "# TYPE m gauge\r\n\r\n m { a = \"x y\", } 3.7e+01 1790000000000\r\n"},
      {prometheus, R"({"m",a="x y"} +37 1790000000 # {trace="1"} 2)"},
      {influx, R"(m,a=x\ y gauge=37 1790000000000000000)"},
      {influx, R"(prometheus,a=x\ y m=37i 1790000000000)"},
      {telegraf_json,
       R"({"name":"m","tags":{"a":"x y"},"fields":{"counter":37},"timestamp":1790000000})"},
      {telegraf_json,
       R"({"metrics":[{"name":"m","tags":{"a":"x y"},"fields":{"value":37},"timestamp":1790000000000000}]})"},
      {prometheus_json,
       R"({"name":"m","labels":{"a":"x y"},"value":"37","timestamp":"2026-09-21T16:13:20+02:00"})"},
      {otlp_json,
       R"({"resourceMetrics":[{"later":1,"resource":{"attributes":[{"key":"a","value":{"stringValue":"x y"}}]},
        "scopeMetrics":[{"metrics":[{"name":"h","histogram":{"dataPoints":[{}]}},
        {"name":"m","sum":{"aggregationTemporality":2,"dataPoints":[{"timeUnixNano":1790000000000000000,"asInt":"37"}]}}]}]}]})"},
      {otlp_proto, field(1, field(1, field(1, field(1, "a") + field(2, field(1, "x y")))) +
                                field(2, field(2, field(1, "m") + field(5, field(1, point)))))},
  };
}

BOOST_AUTO_TEST_SUITE(formats)

BOOST_AUTO_TEST_CASE(all_give_the_same_point_and_are_told_apart) {
  for (const auto& [format, bytes] : same_point()) {
    BOOST_TEST_CONTEXT(bytes) {
      const Parsed parsed = all_of(bytes, format);
      BOOST_TEST(parsed.first_fault == "");
      BOOST_REQUIRE(parsed.points.size() == 1);
      const Point& point = parsed.points.front();
      BOOST_TEST(point.name == "m");
      BOOST_TEST(point.value == 37);
      BOOST_TEST(point.label("a") == "x y");
      BOOST_TEST((point.time == start));
      BOOST_TEST((likely_format(bytes) == format));
    }
  }
}

BOOST_AUTO_TEST_CASE(escapes_and_kinds_of_value) {
  BOOST_TEST(all_of(R"(m{a="q\"\\\n,}"} NaN)", prometheus).points.at(0).label("a") == "q\"\\\n,}");
  const Parsed line = all_of(R"(net,k\==v\,w a=1u,note="x, y=\"z\"",up=t,b=-2.5)", influx);
  BOOST_REQUIRE(line.points.size() == 4);
  BOOST_TEST(line.points[0].label("k=") == "v,w");
  BOOST_TEST(std::isnan(line.points[1].value));
  BOOST_TEST(line.points[2].value == 1);
  BOOST_TEST(line.points[3].name == "net_b");
  BOOST_TEST(!line.points[3].time);
}

BOOST_AUTO_TEST_CASE(gnmic_has_prefixes_and_events_with_no_values) {
  const Parsed parsed = all_of(
      R"([{"deletes":["/x"]},{"values":{"/srl_nokia-interfaces:interface/statistics/in-octets":"12","oc:a/b":"DOWN"}}])",
      gnmic);
  BOOST_TEST(parsed.faults == 0);
  BOOST_TEST(parsed.points.at(0).name == "/interface/statistics/in-octets");
  BOOST_TEST(parsed.points.at(1).name == "/a/b");
  BOOST_TEST(parsed.points.at(1).value == 0);
}

BOOST_AUTO_TEST_CASE(a_fault_names_its_line_and_spoils_nothing_else) {
  const auto check = [](std::string_view bytes, TelemetryFormat format, std::string_view cause,
                        std::size_t points) {
    const Parsed parsed = all_of(bytes, format);
    check_holds(parsed.first_fault, cause);
    BOOST_TEST(parsed.points.size() == points);
  };
  check("a 1\n\nb{c=d} 2\ne 3", prometheus, "line 3: expected a quoted value at 'd} 2'", 2);
  check("a 1,5", prometheus, "line 1: expected a number", 0);
  check("a 1 -5", prometheus, "'-5' is not a time", 0);
  check("a b=1\ra,t b=2", influx, "line 2: expected a tag and '='", 1);
  check("{\"name\":\"a\",\n\"value\":1}\n{\"name\":2}\n{\"name\":\"b\",\"value\":1}",
        prometheus_json, "line 3: a sample", 2);
  check(R"({"name":"a","fields":{"b":1})", telegraf_json, "not JSON", 0);
  for (const std::string cut : {R"({"name":"a)", R"({"name":"a")", R"({"name":"a","labels":{)"}) {
    check(cut + "\n" + R"({"name":"b","value":1}{"name":"c","value":1})", prometheus_json,
          "line 1: not JSON", 2);
  }
  check(R"({"updates":[]})", gnmic, "'format: event'", 0);
  check(R"({"resourceLogs":[]})", otlp_json, "no batch of OTLP metrics", 0);
  check("\x0a\x7b{", otlp_proto, "cut short", 0);
  check(std::string(1'000'000, '['), gnmic, "nested more than 32 deep", 0);
  check("m{" + numbered(R"(a#="")", labels_per_point + 1) + "} 1", prometheus, "256 labels", 0);
  check("m " + numbered("a#=1", points_per_message + 1), influx, "100000 values",
        points_per_message);
  check(std::string(message_bytes + 1, ' '), influx, "larger than the limit", 0);
}

BOOST_AUTO_TEST_CASE(the_wrong_format_is_named) {
  Bench bench{"format: otlp_json"};
  bench.put(R"({"name":"net","fields":{"bytes_recv":1}})");
  check_holds(bench.example(Fate::unreadable), "it reads as telegraf_json, not otlp_json");
}

/// `samples` requires that the protocol accepts each of them.
BOOST_AUTO_TEST_CASE(damaged_messages_never_throw_or_give_an_invalid_sample) {
  std::mt19937 random{8};
  auto seeds = same_point();
  seeds.emplace_back(gnmic,
                     R"([{"tags":{"source":"n1"},"timestamp":1790000000,"values":{"m":"1"}}])");
  for (const auto& [format, bytes] : seeds) {
    Bench bench{fmt::format("format: {}, metrics: [{{name: m, as: memory_used, kind: gauge}}]",
                            name_of(format))};
    for (int round = 0; round < 1000; ++round) {
      std::string damaged = bytes;
      for (auto left = random() % 3 + 1; left > 0; --left) {
        const std::size_t at = random() % damaged.size();
        damaged.replace(
            at, random() % 3, 1,
            random() % 2 == 0 ? bytes[random() % bytes.size()] : static_cast<char>(random()));
      }
      bench.after(damaged, round);
    }
    BOOST_TEST(bench.count(Fate::unreadable) > 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::telemetry
