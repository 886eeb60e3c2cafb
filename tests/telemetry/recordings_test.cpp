// Recorded telemetry, from the folder that WEIR_TELEMETRY names.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <cstdlib>
#include <span>

#include "agent/measure.hpp"
#include "runtime/replayer.hpp"
#include "tests/telemetry/support.hpp"

namespace weir::telemetry {
namespace {

using namespace std::chrono_literals;

std::string recorded(const std::string& name) {
  const char* folder = std::getenv("WEIR_TELEMETRY");
  if (folder == nullptr) {
    std::puts("Set WEIR_TELEMETRY to the folder of the recordings; see docs/development.md.");
    std::exit(77);
  }
  return source_text((std::filesystem::absolute(folder) / name).string());
}

/// The same message ten seconds later, with 1,250,000,000 more bytes received.
std::string later(const std::string& message) {
  const auto raw = [](std::uint64_t number) {
    return std::string{reinterpret_cast<const char*>(&number), sizeof number};
  };
  return absl::StrReplaceAll(message,
                             {{"912345678901", "913595678901"},
                              {"9.12345678901e+11", "913595678901"},
                              {"1790000000", "1790000010"},
                              {raw(912'345'678'901), raw(913'595'678'901)},
                              {raw(1'790'000'000'000'000'000), raw(1'790'000'010'000'000'000)}});
}

struct Row {
  std::string phase;
  WallTime time;
  agent::GpuReading reading;
};

std::vector<Row> h200_rows() {
  std::vector<Row> rows;
  for (const auto line : absl::StrSplit(recorded("nvml_h200.csv"), '\n', absl::SkipWhitespace())) {
    const std::vector<std::string> cells = absl::StrSplit(line, ',');
    const auto number = [&](std::size_t column) {
      return static_cast<unsigned>(std::stoul(cells.at(column)));
    };
    if (cells.at(0) != "t_ms") {
      rows.push_back(
          {cells[1], start + 1ms * number(0), agent::gpu_reading(number(2), number(6), number(7))});
    }
  }
  return rows;
}

/// The agent reports the rows, beside a task that has booked what it uses alone: 37.5 GB/s. Would
/// Weir then admit half a card with this bandwidth?
bool admits(std::span<const Row> rows, std::string_view bandwidth, bool with_pcie) {
  agent::Inventory host{.gpus = {{.uuid = "GPU-1", .pcie = agent::pcie_rate(5, 16)}}};
  Engine engine;
  int places = 0;
  Replayer replayer{
      engine, {.auto_ack = true}, [&](const auto&, const Outcome& outcome, const auto&) {
        for (const Decision& decision : outcome.decisions) {
          places += std::holds_alternative<Place>(decision.payload) ? 1 : 0;
        }
      }};
  const auto submit = [&](std::string_view job, std::string_view rate) {
    replayer.add(accepted(fmt::format(
        R"({{"submit":{{"job":"{}","resources":{{"gpu":0.5,"bandwidth":"{}"}}}}}})", job, rate)));
  };
  replayer.add(Event{rows.front().time - 1s,
                     agent::registration({.node = {"n1", "default"}}, host).at(0).payload});
  submit("fed", "300G");
  for (const Row& row : rows) {
    Sample sample{"n1"};
    agent::measure_gpu(
        host.gpus[0], with_pcie ? row.reading : agent::GpuReading{row.reading.utilization}, sample);
    replayer.add(Event{row.time, sample});
  }
  submit("probe", bandwidth);
  replayer.flush();
  return places == 2;
}

BOOST_AUTO_TEST_SUITE(recordings)

BOOST_AUTO_TEST_CASE(one_message_of_each_format) {
  const std::string busy = R"("cards":[{"name":"gpu0","utilization":0.37}])";
  const std::string gigabit = R"("links":[{"name":"eth0","used_bps":1000000000.0}])";
  const std::string both = gigabit + ',' + busy;
  for (const auto& [file, format, first, second] : std::vector<std::array<std::string, 4>>{
           {"otlp.pb", "otlp_proto", busy, both},
           {"otlp.json", "otlp_json", busy, both},
           {"prometheus.txt", "prometheus", busy, both},
           {"telegraf.influx", "influx", busy, busy},
           {"prometheus-kafka-adapter.json", "prometheus_json", busy, ""},
           {"telegraf.json", "telegraf_json", "", gigabit},
           {"gnmic.json",
            "gnmic, ports: [{switch: leaf7, interface: Ethernet1, node: n1, link: eth0}]", "",
            gigabit}}) {
    const auto of_n1 = [](const std::string& parts) {
      return parts.empty() ? "" : R"({"node":"n1",)" + parts + '}';
    };
    Bench bench{"format: " + format};
    BOOST_TEST(bench.after(recorded(file)) == of_n1(first));
    BOOST_TEST(bench.after(later(recorded(file)), 10) == of_n1(second));
    BOOST_TEST(bench.count(Fate::unreadable) == 0);
  }
}

/// Worked out from the two files: `sa` sent 3,135,594 bytes in 5.09 s, and its queue passed 12,958
/// packets and dropped 12,289. The two processors were idle or waiting for 1.02 s.
BOOST_AUTO_TEST_CASE(two_scrapes_of_an_overloaded_link, *boost::unit_test::tolerance(1e-4)) {
  Bench bench{"format: prometheus"};
  bench.add(
      R"({"node":{"name":"n1","links":[{"name":"sa","bandwidth":"5M"},{"name":"sb","bandwidth":"5M"}]}})");
  bench.after(recorded("node_exporter_1.prom"));
  const auto sample = payload_of<Sample>(R"({"sample":)" +
                                         bench.after(recorded("node_exporter_2.prom"), 5.09) + '}');
  BOOST_REQUIRE(sample.links.size() == 2);
  BOOST_TEST(sample.links[0].used.value().real() == 3'135'594 * 8 / 5.09);
  BOOST_TEST(sample.links[0].loss.value() == 12'289.0 / (12'289 + 12'958));
  BOOST_TEST(sample.links[0].queue.value().count == 299'838);
  BOOST_TEST(sample.links[1].used.value().real() == 3'124'220 * 8 / 5.09);
  BOOST_TEST(sample.links[1].loss.value() == 12'338.0 / (12'338 + 12'910));
  BOOST_TEST(sample.links[1].queue.value().count == 24'200);
  BOOST_TEST(sample.cpu_used.value().count == 1800);
  BOOST_TEST(sample.memory_used.value().count == 25'273'536'512 - 24'413'720'576);
}

/// Of the link's 504G the task leaves 204G alone, and on average 136G beside its neighbour. The
/// probe asks for what lies halfway.
BOOST_AUTO_TEST_CASE(the_h200s_contended_phase_shows_on_its_pcie_link_and_not_in_its_utilisation) {
  const std::vector<Row> all = h200_rows();
  const auto begin = std::ranges::find(all, "fed_alone", &Row::phase);
  std::map<std::string, std::array<int, 3>> counts;  // Probes, and those admitted with and without.
  for (auto row = begin + 9; row->phase != "idle_end"; row += 10) {
    auto& [probes, with, without] = counts[row->phase];
    ++probes;
    with += admits({begin, row + 1}, "170G", true) ? 1 : 0;
    without += admits({begin, row + 1}, "170G", false) ? 1 : 0;
  }
  BOOST_TEST(counts["fed_alone"] == (std::array{8, 8, 8}), boost::test_tools::per_element());
  BOOST_TEST(counts["fed_with_neighbour"] == (std::array{8, 0, 8}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::telemetry
