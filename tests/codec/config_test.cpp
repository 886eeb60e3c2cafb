// The configuration file: values, faults and their places, and secrets.
#include "codec/config.hpp"
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <yaml-cpp/yaml.h>
#include "codec/settings.hpp"
#include "codec/text.hpp"
#include "codec/yaml_file.hpp"
#include "tests/codec/config_file.hpp"
#include "tests/codec/random_model.hpp"
#include "tests/codec/support.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

void check_defaults(const Config& config) {
  for (const Setting& setting : settings()) {
    BOOST_TEST(setting.get(config) == setting.get({}), setting.key);
  }
  BOOST_TEST(config.kafka.properties.empty());
  BOOST_TEST(config.policy.service_classes.empty());
  BOOST_TEST(config.policy.pools.empty());
}

BOOST_FIXTURE_TEST_SUITE(configuration, ConfigFile)

BOOST_AUTO_TEST_CASE(an_empty_file_gives_the_defaults) {
  for (const char* yaml : {"", "# Nothing.\n", "---\n", "{}", "kafka:\nengine: {}\n---\n"}) {
    check_defaults(load(yaml));
  }
  check_defaults(load("migration: {interval: 5s, step_timeout: 30s, cooldown: 60s}"));
}

BOOST_AUTO_TEST_CASE(every_setting_reaches_its_member) {
  const Config config = load(
      "\xef\xbb\xbfkafka:\r\n"
      "  brokers: ['a:1', 'SSL://b', '[::1]:9092']\r\n"
      "  prefix: east-1\r\n"
      "  format: JSON\r\n"
      "  properties: {linger.ms: 5, ssl.key.password: '', enable.sparse.connections: false}\r\n"
      "  partitions: 6\r\n"
      "  replication: 3\r\n"
      "engine: {threads: 8, events_per_tick: 1e3}\r\n"
      "channel: {window: &six 6s, smoothing: 1, spike: 0, cycle: 3s, stale_after: 1m30s,\r\n"
      "  overhead: .05, isolation_loss: '0.1', threshold: 0.02,\r\n"
      "  prediction: False, lookahead: 7s, burst_room: 1.5}\r\n"
      "migration: {enabled: false, interval: 2s, step_timeout: 3s, cooldown: 4s, margin: 0.3,\r\n"
      "  copy_bandwidth: 2.5G, per_job: 5, per_link: 6, per_cluster: 7, drain_releases: 9,\r\n"
      "  claim: 8s, defrag_moves: 3}\r\n"
      "reconciliation: {grace: 1s, suspect_after: 2s, lost_after: 4s, hold_fraction: 0.5,\r\n"
      "  hold_nodes: 6}\r\n"
      "service_classes:\r\n"
      "  - {name: gold, max_delay: 2ms, max_loss: 0, priority: -4, burst_room: 0.5}\r\n"
      "  - name: Gold\r\n"
      "placement: {policy: best-fit, ack_timeout: *six, backoff: 2s, max_backoff: 10m,\r\n"
      "  remember_ended: 1h, max_waiting_jobs: 77, tasks_per_tick: 88,\r\n"
      "  hold_after: 9s, max_holds: 0, topology_label: example.com/block, home_wait: 0s}\r\n"
      "preemption: {enabled: false, min_runtime: 1s, grace: 2s, interval: 3s,\r\n"
      "  victims: lowest-priority}\r\n");
  const KafkaConfig& kafka = config.kafka;
  BOOST_TEST(kafka.brokers == "a:1,SSL://b,[::1]:9092");
  BOOST_TEST(kafka.prefix == "east-1");
  BOOST_CHECK(kafka.format == Format::json && kafka.partitions == 6 && kafka.replication == 3);
  BOOST_CHECK((kafka.properties == Labels{{"linger.ms", "5"},
                                          {"ssl.key.password", ""},
                                          {"enable.sparse.connections", "false"}}));
  BOOST_TEST(kafka.property_places.at("linger.ms").ends_with(".yaml:5"));
  BOOST_CHECK(config.engine.threads == 8 && config.engine.events_per_tick == 1000);
  BOOST_CHECK((config.policy ==
               Policy{{6s, 1, 0s, 3s, 90s, 0.05, 0.1, 0.02, false, 7s, 1.5},
                      {"best-fit", 6s, 2s, 10min, 1h, 77, 88, 9s, 0, "example.com/block", 0s},
                      {false, 2s, 3s, 4s, 8s, 0.3, {2'500'000'000}, 5, 6, 7, 9, 3},
                      {{"gold", 2ms, 0, -4, 0.5}, {"Gold"}},
                      {1s, 2s, 4s, 0.5, 6},
                      {false, 1s, 2s, 3s, "lowest-priority"}}));
  BOOST_TEST(load("kafka: {brokers: 'a:1, b:2'}").kafka.brokers == "a:1,b:2");
}

BOOST_AUTO_TEST_CASE(each_shard_has_a_prefix_of_its_own_and_shadows_its_namesake) {
  const auto shards =
      shard_configs(load("kafka: {prefix: trial, shards: [east, west-2]}\nshadow: {of: weir}\n"
                         "journal: {retention: 0s, snapshot_interval: 90s}"));
  BOOST_REQUIRE_EQUAL(shards.size(), 2U);
  BOOST_TEST(shards[0].kafka.prefix == "trial.east");
  BOOST_TEST(shards[1].kafka.prefix == "trial.west-2");
  BOOST_TEST(shards[1].shadow.of.value() == "weir.west-2");
  BOOST_TEST(shards[1].kafka.shards.empty());
  BOOST_CHECK(shards[1].journal.retention == 0s && shards[1].journal.snapshot_interval == 90s);
  BOOST_TEST(shard_configs(load("")).at(0).kafka.prefix == "weir");
}

BOOST_AUTO_TEST_CASE(a_standalone_directory_is_found_from_the_file) {
  BOOST_TEST(load("standalone: {directory: ./a/../state}").standalone.directory.value() ==
             (std::filesystem::temp_directory_path() / "state").string());
  BOOST_TEST(load("standalone: {directory: /var/weir}").standalone.directory.value() ==
             "/var/weir");
}

BOOST_AUTO_TEST_CASE(shards_journals_and_modes_that_cannot_work_are_refused) {
  check_holds(fault("kafka: {shards: 6}"), "kafka.shards: expected the shards' names");
  check_holds(fault("kafka: {shards: [a, b, a]}"), "'a'");
  check_holds(fault("kafka: {shards: [a.b]}"), "'a.b' is not allowed");
  check_holds(fault("kafka: {shards: [owners]}"), "'owners' is taken");
  check_holds(fault("kafka: {shards: [" + numbered("s#", 65) + "]}"), "the limit is 64");
  check_holds(fault("journal: {retention: 7}"), "journal.retention: '7' is not a duration");
  check_holds(fault("journal: {snapshot_interval: 0s}"), "expected 1s to 24h");
  check_holds(fault("\nshadow: {of: weir}"), "FILE:2: shadow.of: a shadow needs a kafka.prefix");
  check_holds(fault("shadow: {of: 'a b'}"), "shadow.of: 'a b' cannot begin a topic's name");
  check_holds(fault("standalone: {directory: ''}"), "FILE:1: standalone.directory: ");
  for (const std::string other : {"kafka: {shards: [a]}", "shadow: {of: real}"}) {
    check_holds(fault("standalone: {directory: a}\n" + other), "directory: runs one shard");
  }
}

BOOST_AUTO_TEST_CASE(faults_name_the_line_the_key_and_the_cause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"kafak: {}", "FILE:1: kafak: unknown key; did you mean 'kafka'?"},
      {"\nchannel:\n  windw: 5s", "FILE:3: channel.windw: unknown key; did you mean 'window'?"},
      {"colour: red", "expected one of kafka, journal, shadow, standalone, engine"},
      {"kafka:\nbrokers: a:1", "FILE:2: brokers: unknown key; write 'brokers' indented under"},
      {"kafka:\n  engine: {}",
       "FILE:2: kafka.engine: unknown key; this section belongs at the top"},
      {"kafka:\n  sasl.username: a", "indented under 'properties'"},
      {"engine: {}\nengine: {}", "FILE:2: engine: is given twice, first on line 1"},
      {"kafka:\n  properties:\n    a: 1\n    a: 2", "FILE:4: kafka.properties.a: is given twice"},
      {"engine:\n  threads:", "FILE:2: engine.threads: has no value"},
      {"engine: {threads: [1]}", "engine.threads: expected one value, not a list"},
      {"engine: {threads: 0}", "'0' is not allowed; expected a whole number from 1 to 256"},
      {"engine: {threads: 1.5}", "expected a whole number"},
      {"engine: 4", "FILE:1: engine: expected lines of 'key: value'"},
      {"- kafka", "FILE:1: expected lines of 'key: value'"},
      {"channel: {window: 5}", "channel.window: '5' is not a duration"},
      {"channel: {window: 2h}", "expected 0s to 1h"},
      {"channel: {smoothing: 0}", "expected a fraction above 0, up to 1"},
      {"channel: {smoothing: nan}", "expected a fraction"},
      {"channel: {overhead: 1}", "expected a fraction from 0, below 1"},
      {"placement: {policy: bestfit}",
       "'bestfit' is not one of packing, water-filling, fgd, best-fit"},
      {"placement:\n  backoff: 10m", "FILE:2: placement.backoff: backoff (10m) is longer than"},
      {"reconciliation: {suspect_after: 3m}", "lost_after (5m) must be at least twice"},
      {"channel: {prediction: maybe}", "'maybe' is not one of true, false"},
      {"channel: {burst_room: 20}", "expected a number from 0 to 4, where 0.2 is 20%"},
      {"migration: {interval: 0s}", "migration.interval: '0s' is not allowed"},
      {"migration: {copy_bandwidth: 10}", "expected 1M or more"},
      {"service_classes: {gold: {}}", "FILE:1: service_classes: expected a list"},
      {"service_classes: [gold]", "service_classes[0]: a class needs a 'name'"},
      {"service_classes:\n- name: a\n- priority: 1", "FILE:3: service_classes[1]: a class needs"},
      {"service_classes: [{name: ''}]", "service_classes[0].name: a name is required"},
      {"service_classes:\n- name: a\n- name: a",
       "FILE:3: service_classes[1].name: 'a' is named twice, first on line 2"},
      {"service_classes:\n- name: a\n  max_dealy: 1ms",
       "FILE:3: service_classes[0].max_dealy: unknown key; did you mean 'max_delay'?"},
      {"service_classes: [{name: a, max_delay: 0s}]", "max_delay: '0s' is not allowed"},
      {"service_classes: [{name: a, max_loss: 1%}]", "expected a fraction from 0 to 1"},
      {"service_classes: [{name: a, priority: 3e9}]", "fits in 32 bits"},
      {"service_classes: [" + numbered("{name: c#}", 257) + "]", "257 entries; the limit is 256"},
      {"kafka: {format: avro}", "not one of protobuf, json"},
      {"kafka: {replication: 0}", "expected -1, or"},
      {"kafka: {prefix: a/b}", "kafka.prefix: 'a/b' cannot begin a topic's name"},
      {"kafka: {brokers: 'a:99999'}", "kafka.brokers: 'a:99999' is not host:port"},
      {"kafka: {brokers: []}", "names no broker"},
      {"kafka: {properties: {bootstrap.servers: a}}", "Weir sets this itself: use kafka.brokers"},
      {"kafka: {properties: {topic.acks: 1}}", "Weir sets this itself"},
      {"kafka:\n\tformat: json", "FILE:2: not valid YAML"},
      {"kafka: {}\n---\nengine: {}", "FILE:3: a second document"},
      {"kafka:\n  prefix: 'a\nengine: {}\n\n", "FILE:2: not valid YAML: a quote"},
      {"kafka:\n\tformat: json", "line 2 is indented with a tab"},
      {"kafka:\n  format:\u00a0json\n  prefix: a", "line 2 holds a no-break space"},
      {"kafka:\r  format: json\r  prefix: a", "a carriage return alone"},
      {",", "stray ','"},
      {std::string(100'000, '['), "nesting is deeper than the limit of 32"},
      {"a: &a x\nb: [" + numbered("*a", 65) + "]", "FILE:2: more aliases than the limit of 64"},
      {std::string(yaml_file_bytes + 1, '#'), "FILE: is larger than the limit"},
  };
  for (const auto& [yaml, expected] : cases) {
    BOOST_TEST_INFO(yaml.substr(0, 100));
    check_holds(fault(yaml), expected);
  }
  BOOST_TEST(fault("kafka: &a {properties: *a}").starts_with("FILE:1: kafka.properties."));
}

BOOST_AUTO_TEST_CASE(all_faults_come_at_once) {
  BOOST_TEST(fault("engine:\n  thread: 2\n  threads: x\n  thread: 3\n") ==
             "FILE:2: engine.thread: unknown key; did you mean 'threads'?\n"
             "FILE:3: engine.threads: 'x' is not allowed; expected a whole number from 1 to 256\n"
             "FILE:4: engine.thread: is given twice, first on line 2");
  BOOST_TEST(fault("{" + numbered("k#: 1", 150) + "}").ends_with("50 more faults from here on"));
}

BOOST_AUTO_TEST_CASE(a_policy_may_stand_inside_another_file) {
  const auto policy_in = [](const std::string& yaml) {
    const YAML::Node root = YAML::Load(yaml);
    return read_policy(root["weir"], "surge.yaml", "weir");
  };
  BOOST_CHECK(policy_in("other: 1") == Policy{});
  BOOST_CHECK(policy_in("weir:") == Policy{});
  BOOST_CHECK((policy_in("weir: {migration: {enabled: false}, service_classes: [{name: a}]}") ==
               Policy{.migration = {.enabled = false}, .service_classes = {{"a"}}}));
  BOOST_CHECK_EXCEPTION(
      policy_in("weir:\n  kafka: {}\n  channel: {window: 2h}"), InputError,
      [](const InputError& error) {
        return std::string_view{error.what()} ==
               "surge.yaml:2: weir.kafka: unknown key; expected one of channel, placement, "
               "preemption, migration, reconciliation, objectives, service_classes, pools, leases, "
               "rules, overflow\n"
               "surge.yaml:3: weir.channel.window: '2h' is not allowed; expected 0s to 1h";
      });
}

BOOST_AUTO_TEST_CASE(a_file_that_cannot_be_read) {
  for (const auto& [path, cause] :
       {std::pair{"config/absent.yaml", "No such file"}, std::pair{"config", "Is a directory"}}) {
    BOOST_CHECK_EXCEPTION(load_config(source_path(path)), InputError,
                          [expected = cause](const InputError& error) {
                            return std::string{error.what()}.find(expected) != std::string::npos;
                          });
  }
}

BOOST_AUTO_TEST_CASE(no_slip_shows_a_secret) {
  for (const std::string line : {"sasl.password=hunter2",
                                 "sasl.password:hunter2",
                                 "sasl.password hunter2\n    a: b",
                                 "a: b\n    hunter2",
                                 "a: b\n    sasl.password:hunter2",
                                 "a: [hunter2]",
                                 "a: {hunter2}",
                                 "a: \"hunter2",
                                 "a: \"\\xhunter2\"",
                                 "a: \"\\hunter2\"",
                                 "a: *hunter2",
                                 "a: &hunter2",
                                 "a: !hunter2",
                                 "a: #hunter2",
                                 "a: hunter2: x",
                                 "a: @hunter2",
                                 "{a: x,hunter2}",
                                 "{sasl.password:hunter2}",
                                 "- a: hunter2",
                                 "group.id: hunter2",
                                 "a: x\n    a: hunter2",
                                 "a: x\n  sasl.password: hunter2",
                                 "a: x\n  brokers: me:hunter2@host:1"}) {
    const std::string message = fault("kafka:\n  properties:\n    " + line + "\n");
    BOOST_TEST_CONTEXT(line << " -> " << message) {
      BOOST_TEST(message.starts_with("FILE:"));
      BOOST_TEST(message.find("hunter") == std::string::npos);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_file_loads_or_is_refused_in_plain_text) {
  RandomModel random{5};
  const std::string good = source_text("config/defaults.yaml");
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::istringstream lines{fault(random.damage(good))};
    for (std::string line; std::getline(lines, line); ++refused) {
      BOOST_REQUIRE_MESSAGE(line.starts_with("FILE:") && is_printable(line), line);
    }
  }
  BOOST_TEST(refused > 100);
}

BOOST_AUTO_TEST_CASE(the_examples_load) {
  for (const auto& file : std::filesystem::directory_iterator{source_path("config")}) {
    if (file.path().extension() == ".yaml") {
      BOOST_CHECK_NO_THROW(load_config(file.path()));
    }
  }
  check_defaults(load_config(source_path("config/defaults.yaml")));
  const std::string defaults = source_text("config/defaults.yaml");
  for (const Setting& setting : settings()) {
    check_holds(defaults, fmt::format("  {}: ", setting.key.substr(setting.key.find('.') + 1)));
  }
  const std::string uncommented = absl::StrReplaceAll(defaults, {{"#  - ", "  - "}});
  BOOST_TEST(load(uncommented).policy.service_classes.size() == 3U);
  BOOST_TEST(load(uncommented).policy.pools.size() == 3U);
  BOOST_CHECK(load_config(source_path("config/local.yaml")).kafka.format == Format::json);
  BOOST_TEST(
      load_config(source_path("config/tls-sasl.yaml")).kafka.properties.at("sasl.password") ==
      "replace me");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
