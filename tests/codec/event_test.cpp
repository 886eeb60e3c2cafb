// Good events decode to the values that they state.
#include <google/protobuf/util/json_util.h>

#include "core/model/limits.hpp"
#include "tests/codec/same.hpp"
#include "tests/codec/support.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t gibi = std::int64_t{1} << 30;
constexpr WallTime fifth_of_january{1'767'571'200s};

JobSpec job_with(const std::string& fields) {
  return *payload_of<Submit>(R"({"submit":{"job":"j",)" + fields + "}}").job;
}

BOOST_AUTO_TEST_SUITE(events)

BOOST_AUTO_TEST_CASE(a_shared_link) {
  const Event event = accepted(
      R"({"time":"2026-01-05T00:00:00Z","link":{"name":"rack1","cluster":"east","bandwidth":"100G"}})");
  BOOST_CHECK(event.time == fifth_of_january);
  BOOST_CHECK((std::get<SetLink>(event.payload).link ==
               SharedLinkSpec{"rack1", "east", {100'000'000'000}}));
  BOOST_TEST(payload_of<SetLink>(R"({"link":{"name":"l","bandwidth":1}})").link.cluster ==
             "default");
}

BOOST_AUTO_TEST_CASE(a_node) {
  const auto set = payload_of<SetNode>(R"({"node":{"name":"n1","cluster":"east",
      "labels":{"zone":"a"},"resources":{"cpu":"64","memory":"256Gi","iops":"1k","disk":0},
      "links":[{"name":"eth0","bandwidth":"25G"}],
      "cards":[{"name":"gpu0","kind":"gpu","model":"A10","memory":"24Gi","path":["eth0","rack1"]},
               {"name":"nic0","kind":"nic","queues":64,"path":["eth0"]},
               {"name":"gpu1","uuid":"GPU-1"},{"name":"f","kind":"FPGA"}]}})");
  const NodeSpec expected{
      .name = "n1",
      .cluster = "east",
      .labels = {{"zone", "a"}},
      .resources = {{64'000}, {256 * gibi}, {{"iops", {1'000'000}}}},
      .links = {{"eth0", {25'000'000'000}}},
      .cards = {{.name = "gpu0", .model = "A10", .memory = {24 * gibi}, .path = {"eth0", "rack1"}},
                {.name = "nic0", .kind = CardKind::nic, .queues = 64, .path = {"eth0"}},
                {.name = "gpu1", .uuid = "GPU-1"},
                {.name = "f", .kind = CardKind::fpga}}};
  BOOST_CHECK(*set.node == expected);
}

BOOST_AUTO_TEST_CASE(a_sample) {
  const auto sample = payload_of<Sample>(R"({"sample":{"node":"n1",
      "links":[{"name":"eth0","used_bps":4e9,"loss":0.0001,"delay_ms":1.0}],
      "cards":[{"name":"gpu0","utilization":0.5,"healthy":true}],"usage":{"cpu":12.5},
      "tasks":[{"job":"train","task":0,"used_bps":3e9}]}})");
  const Sample expected{.node = "n1",
                        .links = {{"eth0", BitsPerSecond{4'000'000'000}, 0.0001, 1ms}},
                        .cards = {{"gpu0", 0.5, true}},
                        .tasks = {{{"train"}, 0, BitsPerSecond{3'000'000'000}}},
                        .cpu_used = Milli{12'500}};
  BOOST_CHECK(sample == expected);
}

BOOST_AUTO_TEST_CASE(in_a_sample_zero_is_not_absent) {
  const auto sample = payload_of<Sample>(R"({"sample":{"node":"n","healthy":false,
      "usage":{"cpu":null,"memory":"1Gi"},
      "links":[{"name":"a"},{"name":"b","used_bps":0,"loss":0,"delay_ms":0,"healthy":false},
               {"name":"c","rx_bps":1,"tx_bps":"2k"}]}})");
  const Sample expected{
      .node = "n",
      .links = {{"a"}, {"b", BitsPerSecond{0}, 0.0, 0ms, false}, {"c", BitsPerSecond{2000}}},
      .memory_used = Bytes{gibi},
      .healthy = false};
  BOOST_CHECK(sample == expected);
}

BOOST_AUTO_TEST_CASE(a_submit) {
  const auto submit = payload_of<Submit>(R"({"submit":{"job":"train","run":"monday",
      "pool":"/ml/vision","priority":10,"tasks":4,"min_tasks":4,
      "resources":{"cpu":"500m","memory":"16Gi","gpu":"0.5","bandwidth":"5G"},"models":["A10"],
      "selector":{"zone":"a"},"max_delay":"5ms","migratable":true,
      "spec":"passed through to the executor"}})");
  const Resources resources{
      .host = {{500}, {16 * gibi}}, .accelerators = {Milli{500}}, .bandwidth = {5'000'000'000}};
  const JobSpec expected{.key = {"train", "monday"},
                         .pool = "/ml/vision",
                         .priority = 10,
                         .tasks = 4,
                         .min_tasks = 4,
                         .demand = {resources, {"A10"}, {{"zone", "a"}}, 5ms},
                         .migratable = true,
                         .spec = "passed through to the executor"};
  BOOST_CHECK(*submit.job == expected);
}

BOOST_AUTO_TEST_CASE(the_defaults_of_a_submit) {
  BOOST_CHECK(job_with(R"("run":"")") == JobSpec{.key = {"j"}});
  BOOST_TEST(!job_with(R"("kind":"service")").preemptible);
  BOOST_TEST(job_with(R"("kind":"stateful","preemptible":true)").preemptible);
  BOOST_TEST(!job_with(R"("preemptible":false)").preemptible);
  BOOST_CHECK((job_with(R"("models":["T4","A10","T4"])").demand.models ==
               std::vector<std::string>{"A10", "T4"}));
}

BOOST_AUTO_TEST_CASE(the_small_events) {
  const auto done = payload_of<Ack>(R"({"ack":{"decision":"17-0"}})");
  BOOST_CHECK((done.decision == DecisionId{17, 0} && done.error.empty() && !done.pending));
  BOOST_TEST(payload_of<Ack>(R"({"ack":{"decision":"17-1","error":"VF failed"}})").error ==
             "VF failed");
  BOOST_TEST(payload_of<Ack>(R"({"ack":{"decision":"17-2","pending":true}})").pending);

  const auto finish = payload_of<Finish>(
      R"({"finish":{"job":"train","run":"monday","task":2,"attempt":1,"error":"exit status 137"}})");
  BOOST_CHECK((finish.job == JobKey{"train", "monday"} && finish.task == 2 && finish.attempt == 1));
  BOOST_TEST(finish.error == "exit status 137");
  BOOST_CHECK(payload_of<Finish>(R"({"finish":{"job":"a","task":0}})").task == 0);
  BOOST_CHECK(!payload_of<Finish>(R"({"finish":{"job":"a"}})").task);

  BOOST_TEST(payload_of<Cancel>(R"({"cancel":{"job":"train","run":"monday"}})").job.run ==
             "monday");
  BOOST_TEST(payload_of<RemoveNode>(R"({"node_removed":{"name":"n1"}})").name == "n1");
  BOOST_TEST(payload_of<RemoveLink>(R"({"link_removed":{"name":"rack1"}})").name == "rack1");
  BOOST_TEST(payload_of<Ping>(R"({"ping":"any text"})").text == "any text");
  BOOST_TEST(payload_of<Ping>(R"({"ping":""})").text.empty());
  BOOST_TEST(accepted(R"({"time":"2026-01-05T00:00:00Z"})").payload.index() == 0U);
}

BOOST_AUTO_TEST_CASE(quantities_are_exact) {
  const std::vector<std::pair<std::string, std::int64_t>> thousandths{
      {R"("2Gi")", 2 * gibi * 1000},
      {R"("2G")", 2'000'000'000'000},
      {R"("1.5Gi")", 1'610'612'736'000},
      {R"("500m")", 500},
      {R"("1e3")", 1'000'000},
      {R"("12E-2")", 120},
      {R"("+.5")", 500},
      {R"("5.")", 5000},
      {R"("007.2500000000000000000000000")", 7250},
      {R"("-0")", 0},
      {R"("250000u")", 250},
      {R"("0.004E")", limits::quantity * 1000},
      {R"("0.001Ei")", std::int64_t{1} << 60},
      {"1e3", 1'000'000},
      {"64", 64'000},
      {"1.001", 1001},                                        // 1000.9999999999999 as a double.
      {"3999999999999999.999", limits::quantity * 1000 - 1},  // More digits than a double has.
      {"0.0001", 1},
      {R"("1e-999")", 1},
  };
  for (const auto& [typed, expected] : thousandths) {
    BOOST_TEST_INFO(typed);
    BOOST_TEST(job_with(R"("resources":{"cpu":)" + typed + "}").demand.resources.host.cpu.count ==
               expected);
  }
  const Resources other = job_with(R"("resources":{"memory":"1288490188800m","gpu_memory":"1Ki",
      "bandwidth":19.5e9,"npu":2,"fpga":"250m","queues":8})")
                              .demand.resources;
  const Resources expected{.host = {.memory = {1'288'490'189}},
                           .accelerators = {Milli{0}, Milli{250}, Milli{2000}},
                           .gpu_memory = {1024},
                           .queues = 8,
                           .bandwidth = {19'500'000'000}};
  BOOST_CHECK(other == expected);
}

BOOST_AUTO_TEST_CASE(durations_and_times) {
  const std::vector<std::pair<std::string, Duration>> durations{
      {"500ms", 500ms}, {"1h30m", 90min}, {"0s", 0s}, {"1.5s", 1500ms}, {"1ns", 1us}};
  for (const auto& [typed, expected] : durations) {
    BOOST_CHECK(job_with(R"("max_wait":")" + typed + '"').max_wait == expected);
  }
  const std::vector<std::pair<std::string, Duration>> times{
      {"2026-01-05T08:00:00+08:00", 0s},
      {"2026-01-05t00:00:01z", 1s},
      {"2026-01-05T00:00:00.000001999Z", 1us}};
  for (const auto& [typed, later] : times) {
    BOOST_CHECK(job_with(R"("deadline":")" + typed + '"').deadline == fifth_of_january + later);
  }
}

BOOST_AUTO_TEST_CASE(drains_and_pauses) {
  BOOST_CHECK(
      same(payload_of<Drain>(R"({"drain":{"node":"n1","card":"gpu0"}})"), {"n1", "gpu0", false}));
  BOOST_CHECK(same(payload_of<Drain>(R"({"undrain":{"node":"n1"}})"), {"n1", "", true}));
  BOOST_TEST(payload_of<PauseMigration>(R"({"pause_migration":{}})").paused);
  BOOST_TEST(!payload_of<PauseMigration>(R"({"resume_migration":{}})").paused);
}

BOOST_AUTO_TEST_CASE(a_links_backlog) {
  const auto links = payload_of<Sample>(R"({"sample":{"links":[{"name":"a","queue_bytes":0},
      {"name":"b","queue_bytes":"1Gi"},{"name":"c"}]}})")
                         .links;
  BOOST_CHECK(links.at(0).queue == Bytes{0});
  BOOST_CHECK(links.at(1).queue == Bytes{gibi});
  BOOST_CHECK(!links.at(2).queue);
}

BOOST_AUTO_TEST_CASE(even_a_priority_of_zero_overrides_a_service_class) {
  const JobSpec plain = job_with(R"("service_class":"gold")");
  BOOST_TEST(plain.service_class == "gold");
  BOOST_TEST(!plain.priority_given);
  BOOST_TEST(job_with(R"("service_class":"gold","priority":0)").priority_given);
  BOOST_CHECK(job_with(R"("priority":0)") == JobSpec{.key = {"j"}});
}

BOOST_AUTO_TEST_CASE(values_may_be_typed_as_people_do) {
  const JobSpec job = job_with(R"("run":7,"tasks":"3","minTasks":2.0,"models":[4090],
      "selector":{"rack":12,"driver":1.10,"spot":true,"empty":""})");
  BOOST_TEST(job.key.run == "7");
  BOOST_CHECK(job.tasks == 3 && job.min_tasks == 2);
  BOOST_TEST(job.demand.models.at(0) == "4090");
  BOOST_CHECK((job.demand.selector ==
               Labels{{"rack", "12"}, {"driver", "1.10"}, {"spot", "true"}, {"empty", ""}}));
  BOOST_TEST(payload_of<Ping>("\xef\xbb\xbf {\"ping\":\"é\"}\r\n").text == "é");
}

BOOST_AUTO_TEST_CASE(an_error_is_cut_and_tamed_but_counts) {
  BOOST_TEST(payload_of<Ack>(R"({"ack":{"decision":"1-0","error":"a\n\u001b[2J"}})").error ==
             R"(a\n\u001b[2J)");
  const std::string error =
      payload_of<Finish>(R"({"finish":{"job":"a","error":")" + numbered("€", 5000) + R"("}})")
          .error;
  BOOST_TEST(error == numbered("€", 1023) + ",...");
}

BOOST_AUTO_TEST_CASE(protobufs_own_printer_is_understood) {
  v1::Event event;
  event.mutable_time()->set_nanos(5000);
  v1::Submit& submit = *event.mutable_submit();
  submit.set_job("j");
  submit.set_max_wait("1m");
  submit.set_max_loss(0);
  (*submit.mutable_resources())["gpu_memory"] = "1Gi";
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  BOOST_REQUIRE(google::protobuf::util::MessageToJsonString(event, &json, options).ok());

  const JobSpec expected{.key = {"j"},
                         .demand = {.resources = {.gpu_memory = {gibi}}, .max_loss = 0},
                         .max_wait = 1min};
  for (const Event& got : {accepted(json), accepted(event.SerializeAsString(), Format::protobuf)}) {
    BOOST_CHECK(got.time == WallTime{5us});
    BOOST_CHECK(*std::get<Submit>(got.payload).job == expected);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
