// A bad event is rejected with its field and its cause.
#include <unistd.h>

#include <cstdio>
#include <limits>

#include "core/model/limits.hpp"
#include "tests/codec/support.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

using namespace std::string_literals;

Reject rejected_binary(const v1::Event& event) {
  return rejected(event.SerializeAsString(), Format::protobuf);
}

BOOST_AUTO_TEST_SUITE(rejects)

BOOST_AUTO_TEST_CASE(bad_records) {
  check_rejects(
      "", "",
      {{"", "", "empty"},
       {"  ", "", "not valid JSON"},
       {"42", "", "expected one JSON object"},
       {R"([{"ping":"a"}])", "", "expected one JSON object, not a list"},
       {R"({"ping":"a"}{"ping":"b"})", "", "not valid JSON at byte 13"},
       {"{\"ping\":\"a\"}\0more"s, "", "zero byte"},
       {R"({"submit":{"job":"a","tasks":)", "submit.tasks", "end of input"},
       {R"({"ping":"a","cancel":{"job":"b"}})", "cancel", "has 'ping' too"},
       {R"({"cancel":{"job":"b"},"ping":"a"})", "ping", "has 'cancel' too"},
       {R"({"ping":"a","ping":"b"})", "ping", "twice"},
       {R"({"sumbit":{}})", "sumbit", "did you mean 'submit'?"},
       {R"({"Node":{}})", "Node", "did you mean 'node'?"},
       {R"({"job":"a"})", "job", "expected one of time, node,"},
       {R"({"\u001b[2J":1})", R"(\u001b[2J)", "unknown field"},
       {R"({"node_removed":"n1"})", "node_removed", "expected an object, not 'n1'"},
       {R"({"node_removed":{}})", "node_removed.name", "required"},
       {R"({"link_removed":{}})", "link_removed.name", "required"},
       {R"({"drain":{"card":"gpu0"}})", "drain.node", "required"},
       {R"({"undrain":{"node":"n1","card":"a\n"}})", "undrain.card", "control character"},
       {R"({"pause_migration":true})", "pause_migration", "expected an object, not true"},
       {R"({"resume_migration":{"job":"a"}})", "resume_migration.job", "is written as {}"},
       {R"({"sample":{"links":[{"name":"l","queue_bytes":-1}]}})", "sample.links[0].queue_bytes",
        "negative"},
       {R"({"cancel":{"run":"r"}})", "cancel.job", "required"},
       {R"({"cancel":{"job":"a\nb"}})", "cancel.job", R"('a\nb' holds a control character)"},
       {R"({"cancel":{"job":"a","run":"\u009b"}})", "cancel.run", "control character"},
       {R"({"cancel":{"job":"a\u202e"}})", "cancel.job", "control character"},
       {"{\"cancel\":{\"job\":\"\xff\"}}", "cancel.job", "UTF-8"},
       {R"({"cancel":{"job":"\ud800"}})", "cancel.job", "surrogate"},
       {R"({"time":"2026-01-05 00:00"})", "time", "RFC 3339"},
       {R"({"time":"2026-02-30T00:00:00Z"})", "time", "RFC 3339"},
       {R"({"time":1767571200})", "time", "RFC 3339"},
       {R"({"time":"0001-01-01T00:00:00Z"})", "time", "1970 to 9999"},
       {R"({"time":"infinite-future"})", "time", "1970 to 9999"},
       {R"({"link":{"name":"l"}})", "link.bandwidth", "required"},
       {R"({"link":{"name":"l","bandwidth":0}})", "link.bandwidth", "above 0"},
       {R"({"link":{"name":"l","bandwidth":"25Gbps"}})", "link.bandwidth", "not a quantity"},
       {R"({"finish":{"job":"a","task":-1}})", "finish.task", "from 0"},
       {R"({"finish":{"job":"a","attempt":0}})", "finish.attempt", "from 1"},
       {R"({"finish":{"job":"a","error":0}})", "finish.error", "leave it out"},
       {R"({"ack":{"decision":"1-0","error":false}})", "ack.error", "leave it out"},
       {R"({"ack":{"decision":"1-0","error":"x","pending":true}})", "ack.pending", "either"}});
  for (const std::string id : {"", "17", "17-", "-0", "17-0-1", "17--1", " 17-0", "1-4294967296"}) {
    check_rejects(R"({"ack":{"decision":")", R"("}})", {{id, "ack.decision", "such as '17-0'"}});
  }
}

BOOST_AUTO_TEST_CASE(bad_submits) {
  check_rejects(
      R"({"submit":{"job":"j",)", "}}",
      {{R"("tasks":0)", "submit.tasks", "from 1 to 100000"},
       {R"("tasks":1.5)", "submit.tasks", "whole number"},
       {R"("tasks":"many")", "submit.tasks", "whole number, not 'many'"},
       {R"("priority":1e12)", "submit.priority", "32 bits"},
       {R"("tasks":2,"min_tasks":3)", "submit.min_tasks", "more than 'tasks', which is 2"},
       {R"("min_tasks":1,"minTasks":1)", "submit.minTasks", "twice"},
       {R"("kind":"servise")", "submit.kind", "batch, service, stateful"},
       {R"("service_class":"a\n")", "submit.service_class", "control character"},
       {R"("burst_room":1)", "submit.burst_room", "unknown field"},
       {R"("pool":"ml")", "submit.pool", "/ml/vision"},
       {R"("pool":"/ml/")", "submit.pool", "/ml/vision"},
       {R"("resource":{})", "submit.resource", "did you mean 'resources'?"},
       {R"("resources":["cpu"])", "submit.resources", "expected an object, not a list"},
       {R"("models":"A10")", "submit.models", "expected a list, not 'A10'"},
       {R"("models":["A10",""])", "submit.models[1]", "required"},
       {R"("models":[["A10"]])", "submit.models[0]", "expected text, not a list"},
       {R"("selector":{"zone":["a"]})", "submit.selector.zone", "not a list"},
       {R"("selector":{"zone":{}})", "submit.selector.zone", "not an object"},
       {R"("selector":{"zone":null})", "submit.selector.zone", "not null"},
       {R"("selector":{"":"a"})", "submit.selector", "required"},
       {R"("max_delay":"0s")", "submit.max_delay", "above 0"},
       {R"("max_delay":5)", "submit.max_delay", "'5' is not a duration"},
       {R"("max_wait":"-1s")", "submit.max_wait", "negative"},
       {R"("max_wait":"inf")", "submit.max_wait", "above the limit"},
       {R"("duration":"2d")", "submit.duration", "units h, m, s"},
       {R"("max_loss":5)", "submit.max_loss", "for 5% write 0.05"},
       {R"("migratable":"yes")", "submit.migratable", "true or false"},
       {R"("spec":{"image":"x"})", "submit.spec", "expected text, not an object"}});
}

BOOST_AUTO_TEST_CASE(bad_resources) {
  const std::string at = "submit.resources.";
  check_rejects(R"({"submit":{"job":"j","resources":{)", "}}}",
                {{R"("memory":"2Gx")", at + "memory", "'2Gx' is not a quantity"},
                 {R"("memory":-1)", at + "memory", "'-1' is negative"},
                 {R"("memory":"512m")", at + "memory", "thousandths of a byte"},
                 {R"("bandwidth":"100m")", at + "bandwidth", "for millions write M"},
                 {R"("memory":"5P")", at + "memory", "above the limit of 4P"},
                 {R"("cpu":"99999999999999999999Ei")", at + "cpu", "above the limit"},
                 {R"("cpu":"1e999")", at + "cpu", "above the limit"},
                 {R"("cpu":1e999)", at + "cpu", "overflow"},
                 {R"("cpu":1.000000000000000000001)", at + "cpu", "more than 20 digits"},
                 {R"("cpu":1,"cpu":2)", at + "cpu", "twice"},
                 {R"("gpu":true)", at + "gpu", "not a quantity"},
                 {R"("gpu":1.5)", at + "gpu", "nor a whole number of cards"},
                 {R"("npu":257)", at + "npu", "256 cards"},
                 {R"("queues":0.5)", at + "queues", "whole number"}});
  for (const std::string text :
       {"", ".", "Gi", "1 Gi", "1K", "1GB", "1,5", "1e", "1e1Gi", "0x10"}) {
    check_rejects(R"({"submit":{"job":"j","resources":{"iops":")", R"("}}})",
                  {{text, at + "iops", "not a quantity"}});
  }
}

BOOST_AUTO_TEST_CASE(bad_nodes) {
  check_rejects(
      R"({"node":{"name":"n",)", "}}",
      {{R"("cards":[{"name":"a"},{"name":"b"},{"name":"c","path":[""]}])", "node.cards[2].path[0]",
        "required"},
       {R"("cards":[{"name":"a"},{"name":"b","path":["x",{}]}])", "node.cards[1].path[1]",
        "expected text"},
       {R"("cards":[{"name":"a","path":["x","y","x"]}])", "node.cards[0].path[2]", "twice"},
       {R"("cards":[{"name":"a"},{"name":"b"},{"name":"a"}])", "node.cards[2].name", "twice"},
       {R"("cards":["gpu0"])", "node.cards[0]", "expected an object"},
       {R"("cards":8)", "node.cards", "expected a list"},
       {R"("cards":[{"name":"a","kind":"asic"}])", "node.cards[0].kind", "gpu, fpga, npu, nic"},
       {R"("cards":[{"name":"a","queues":8}])", "node.cards[0].queues", "kind 'nic'"},
       {R"("cards":[{"name":"a","kind":"nic","queues":-1}])", "node.cards[0].queues", "from 0"},
       {R"("links":[{"name":"a","bandwidth":1},{"name":"a","bandwidth":1}])", "node.links[1].name",
        "twice"},
       {R"("labels":{"zone":"\t"})", "node.labels.zone", "control character"},
       {R"("resources":{"bandwidth":"25G"})", "node.resources.bandwidth", "'links'"}});
  for (const std::string name : {"gpu", "fpga", "npu", "gpu_memory", "queues"}) {
    check_rejects(R"({"node":{"name":"n","resources":{")", R"(":1}}})",
                  {{name, "node.resources." + name, "'cards'"}});
  }
}

BOOST_AUTO_TEST_CASE(bad_samples) {
  check_rejects(
      R"({"sample":{"node":"n",)", "}}",
      {{R"("cards":[{"name":"g","utilization":50}])", "sample.cards[0].utilization", "write 0.5"},
       {R"("cards":[{"name":"g"},{"name":"g"}])", "sample.cards[1].name", "twice"},
       {R"("links":[{"name":"e"},{"name":"e"}])", "sample.links[1].name", "twice"},
       {R"("links":[{"used_bps":1}])", "sample.links[0].name", "required"},
       {R"("links":[{"name":"e","loss":"NaN"}])", "sample.links[0].loss", "finite"},
       {R"("links":[{"name":"e","loss":NaN}])", "sample.links[0].loss", "NaN and Infinity"},
       {R"("links":[{"name":"e","loss":-Infinity}])", "sample.links[0].loss", "NaN and Infinity"},
       {R"("links":[{"name":"e","rx_bps":"Infinity"}])", "sample.links[0].rx_bps", "finite"},
       {R"("links":[{"name":"e","used_bps":1e30}])", "sample.links[0].used_bps", "limit"},
       {R"("links":[{"name":"e","delay_ms":-1}])", "sample.links[0].delay_ms", "negative"},
       {R"("links":[{"name":"e","delay_ms":"1ms"}])", "sample.links[0].delay_ms", "a number"},
       {R"("usage":{"cpu":-2})", "sample.usage.cpu", "negative"},
       {R"("tasks":[{"job":"a"},{"job":"a","task":0}])", "sample.tasks[1]", "twice"}});
  check_rejects(R"({"sample":{)", "}}",
                {{R"("cards":[{"name":"g"}])", "sample.node", "required"},
                 {R"("healthy":false)", "sample.node", "required"}});
}

BOOST_AUTO_TEST_CASE(bad_reports) {
  check_rejects(
      R"({"report":{"node":"n",)", "}}",
      {{R"("tasks":[{"job":"a"}])", "report.tasks[0].attempt", "required"},
       {R"("tasks":[{"attempt":1}])", "report.tasks[0].job", "required"},
       {R"("tasks":[{"job":"a","attempt":1,"task":-1}])", "report.tasks[0].task", "from 0"},
       {R"("tasks":[{"job":"a","attempt":1,"error":"x"}])", "report.tasks[0].error", "ended"},
       {R"("tasks":[{"job":"a","attempt":1},{"job":"a","attempt":1,"ended":true}])",
        "report.tasks[1]", "twice"},
       {R"("tasks":[{"job":"a","attempt":1}],"heartbeat":true)", "report.heartbeat", "either"}});
  check_rejects(R"({"report":{)", "}}", {{R"("tasks":[])", "report.node", "required"}});
}

BOOST_AUTO_TEST_CASE(a_report_lists_as_many_tasks_as_fit_a_record) {
  const auto listing = [](std::size_t count) {
    return R"({"report":{"node":"n","tasks":[)" +
           numbered(R"({"job":"train","run":"monday","task":#,"attempt":1})", count) + "]}}";
  };
  BOOST_TEST(payload_of<Report>(listing(9000)).tasks.value().size() == 9000U);
  check_holds(rejected(listing(10'000)).message, "larger than the limit of 524288 bytes");
  BOOST_TEST(payload_of<Report>(R"({"report":{"node":"n"}})").tasks.value().empty());
  BOOST_TEST(!payload_of<Report>(R"({"report":{"node":"n","heartbeat":true}})").tasks);
}

BOOST_AUTO_TEST_CASE(each_limit_is_reached_and_not_passed) {
  struct Limit {
    std::string before;
    std::string item;  // Empty for letters.
    std::string after;
    std::size_t most;
    std::string field;
  };
  const std::string node = R"({"node":{"name":"n",)";
  const std::string submit = R"({"submit":{"job":"j",)";
  const std::size_t entries = limits::entries_per_list;
  const std::vector<Limit> all{
      {R"({"cancel":{"job":")", "", R"("}})", limits::name_bytes, "cancel.job"},
      {R"({"ping":")", "", R"("})", limits::text_bytes, "ping"},
      {submit + R"("spec":")", "", R"("}})", limits::spec_bytes, "submit.spec"},
      {submit + R"("models":[)", R"("m#")", "]}}", entries, "submit.models"},
      {submit + R"("resources":{)", R"("r#":1)", "}}}", entries, "submit.resources"},
      {node + R"("resources":{)", R"("r#":1)", "}}}", entries, "node.resources"},
      {node + R"("labels":{)", R"("l#":1)", "}}}", limits::labels_per_node, "node.labels"},
      {node + R"("cards":[)", R"({"name":"c#"})", "]}}", limits::cards_per_node, "node.cards"},
      {node + R"("links":[)", R"({"name":"l#","bandwidth":1})", "]}}", limits::links_per_node,
       "node.links"},
      {node + R"("cards":[{"name":"c","path":[)", R"("l#")", "]}]}}", limits::links_per_path,
       "node.cards[0].path"}};
  for (const Limit& limit : all) {
    const auto filling = [&](std::size_t count) {
      return limit.item.empty() ? std::string(count, 'x') : numbered(limit.item, count);
    };
    accepted(limit.before + filling(limit.most) + limit.after);
    check_rejects(limit.before, limit.after,
                  {{filling(limit.most + 1), limit.field, std::to_string(limit.most)}});
  }
  const std::string largest = "{}" + std::string(limits::record_bytes - 2, ' ');
  accepted(largest);
  check_rejects(largest, "", {{" ", "", "larger than the limit of 524288 bytes"}});
  check_rejects(R"({"ping":)", "", {{std::string(100'000, '['), "ping", "deeper than the limit"}});
}

BOOST_AUTO_TEST_CASE(the_job_is_named_wherever_it_stands) {
  for (const std::string_view json :
       {R"({"submit":{"resources":{"memory":"2Gx"},"job":"etl","run":"r"}})",
        R"({"submit":{"colour":{"job":"no"},"tasks":[],"job":"etl","run":"r"}})",
        R"({"time":"now","cancel":{"job":"etl","run":"r"}})",
        R"({"finish":{"job":"etl","run":"r","task":)"}) {
    BOOST_CHECK((rejected(json).job == JobKey{"etl", "r"}));
  }
  const Reject long_name = rejected(R"({"cancel":{"job":")" + numbered("\\u0007", 9000) + "\"}}");
  BOOST_TEST(long_name.job.name.size() <= limits::name_bytes);
}

BOOST_AUTO_TEST_CASE(bad_protobuf) {
  v1::Event sample;
  v1::Sample::Link& link = *sample.mutable_sample()->add_links();
  link.set_name("e");
  const std::string good = sample.SerializeAsString();
  link.set_delay_ms(std::numeric_limits<double>::quiet_NaN());
  BOOST_TEST(rejected_binary(sample).field == "sample.links[0].delay_ms");

  v1::Event late;
  late.mutable_time()->set_seconds(1'767'571'200'000);  // Milliseconds by mistake.
  BOOST_TEST(rejected_binary(late).field == "time");

  const auto message_for = [](const std::string& bytes) {
    return rejected(bytes, Format::protobuf).message;
  };
  check_holds(message_for(good.substr(0, good.size() - 1)), "cut short");
  check_holds(message_for(good + "\x5a\x01p"), "one payload");
  check_holds(message_for("\xa2\x06\x00"s), "field 100 is no payload");

  check_holds(message_for(R"({"ping":"a"})"), "JSON, but kafka.format is protobuf");
  check_holds(rejected(good, Format::json).message, "Protobuf, but kafka.format is json");

  // A field that a later schema adds is passed over.
  BOOST_TEST(accepted(good + "\xa0\x06\x01", Format::protobuf).payload.index() ==
             accepted(good, Format::protobuf).payload.index());
}

BOOST_AUTO_TEST_CASE(a_schema_registry_header_is_taken_off) {
  const std::string id = "\0\0\0\x01\x07"s;
  const std::string binary = "\x5a\x02hi";
  const std::string json = R"({"ping":"hi"})";
  const auto text_of = [](const Event& event) { return std::get<Ping>(event.payload).text; };
  BOOST_TEST(text_of(accepted(id + "\0"s + binary, Format::protobuf)) == "hi");
  BOOST_TEST(text_of(accepted(id + "\2\0"s + binary, Format::protobuf)) == "hi");
  BOOST_TEST(text_of(accepted(id + json)) == "hi");
  check_holds(rejected(id + "\2\x0a" + binary, Format::protobuf).message, "another message");
  check_holds(rejected(id + json, Format::protobuf).message, "kafka.format is protobuf");
  check_holds(rejected(id + "\0"s + binary).message, "kafka.format is json");
  check_holds(rejected(id, Format::protobuf).message, "ends within the header");
}

BOOST_AUTO_TEST_CASE(invalid_utf8_in_protobuf_is_located_in_silence) {
  v1::Event event;
  event.mutable_node()->add_cards();
  event.mutable_node()->add_cards()->add_path("?");
  std::string bytes = event.SerializeAsString();
  bytes.back() = '\xff';

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> captured{std::tmpfile(), std::fclose};
  const int original = dup(STDERR_FILENO);
  dup2(fileno(captured.get()), STDERR_FILENO);
  const auto result = decode_event(bytes, Format::protobuf);
  dup2(original, STDERR_FILENO);
  close(original);

  BOOST_TEST(lseek(fileno(captured.get()), 0, SEEK_END) == 0);
  BOOST_TEST(std::get<Reject>(result).field == "node.cards[1].path[0]");
  check_holds(std::get<Reject>(result).message, "UTF-8");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
