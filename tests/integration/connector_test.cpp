// The Kafka connector without a real broker: its properties, and errors that only a mock can
// inject.
#include <boost/test/unit_test.hpp>

#include <future>
#include <thread>

#include "codec/decision_codec.hpp"
#include "connectors/kafka/mock_broker.hpp"
#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/service.hpp"
#include "connectors/kafka/writer.hpp"
#include "runtime/fixed_policy.hpp"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

std::string fault_of(const std::string& name, const std::string& value) {
  try {
    check_properties({.properties = {{name, value}}, .property_places = {{name, "weir.yaml:4"}}});
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

Config config_for(const MockBroker& broker) {
  return {.kafka = {.brokers = broker.address(), .format = Format::json}};
}

/// A service whose next commit can be made to fail.
class MockedShard {
 public:
  MockedShard() { decisions_.read_partitions(1); }

  void fail_next_commit(rd_kafka_resp_err_t error) {
    constexpr std::int16_t end_transaction_request = 26;
    rd_kafka_mock_push_request_errors_array(broker_.handle(), end_transaction_request, 1, &error);
  }

  void ping() { writer_.write(cluster_.topics().events, "", R"({"ping":"p"})"); }

  /// The epoch of the pong. Throws what ended the service, if it has ended.
  std::uint64_t ping_pong() {
    ping();
    while (ended_.wait_for(0s) != std::future_status::ready) {
      if (const std::optional<Record> record = decisions_.next(patience_ms)) {
        return decode_decision(record->bytes, Format::json).header.epoch;
      }
    }
    await_end();
    return 0;
  }

  void await_end() { ended_.get(); }

 private:
  MockBroker broker_{"weir"};
  Config config_ = config_for(broker_);
  FixedPolicy policy_{config_.policy};
  Cluster cluster_{config_.kafka, {}};
  Writer writer_{cluster_};
  TopicReader decisions_{cluster_, cluster_.topics().decisions};
  std::packaged_task<void(std::stop_token)> service_{
      [this](const std::stop_token& stop) { serve_embedded(config_, policy_, nullptr, stop); }};
  std::future<void> ended_ = service_.get_future();
  std::jthread thread_{std::move(service_)};
};

}  // namespace

BOOST_AUTO_TEST_CASE(a_refused_property_is_named_with_its_place_and_never_its_value) {
  BOOST_TEST(fault_of("security.protocol", "sasl_ssl") == "");
  BOOST_TEST(fault_of("sasl.pasword", "hunter2")
                 .starts_with("weir.yaml:4: kafka.properties.sasl.pasword: librdkafka "));
  BOOST_TEST(fault_of("linger.ms", "7654321").ends_with("outside allowed range 0..900000"));
  for (const char* name : {"sasl.pasword", "security.protocol", "debug", "sasl.jaas.config"}) {
    const std::string fault = fault_of(name, "hunter2");
    BOOST_TEST(!fault.empty());
    BOOST_TEST(fault.find("hunter2") == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(secrets_are_blanked_whole_or_in_part) {
  const Properties properties{{"sasl.password", "pw"},
                              {"sasl.oauthbearer.config", "principal=admin token=s3cr3t"},
                              {"security.protocol", "SASL_SSL"}};
  BOOST_TEST(without_secrets("SASL_SSL: pw refused at: s3cr3t", properties) ==
             "SASL_SSL: [hidden] refused at: [hidden]");
}

BOOST_AUTO_TEST_CASE(logins_that_need_a_newer_library_are_warned_of) {
  const KafkaConfig scram{
      .properties = {{"security.protocol", "sasl_ssl"}, {"sasl.mechanisms", "SCRAM-SHA-512"}}};
  BOOST_TEST(library_warnings(scram, 0x020002ff).at(0) ==
             "a SCRAM login needs librdkafka 2.6.1 or later against Kafka 4, and this is 2.0.2");
  BOOST_TEST(library_warnings(scram, 0x020601ff).empty());
  BOOST_TEST(
      library_warnings({.properties = {{"security.protocol", "SASL_SSL"}}}, 0x020601ff).size() ==
      1U);
  BOOST_TEST(library_warnings({}, 0x020002ff).empty());
}

// The mock shows a record whether or not its transaction commits. To Weir, every failure below
// therefore looks like a commit that succeeded without saying so.

BOOST_FIXTURE_TEST_CASE(a_commit_that_can_be_retried_costs_no_restore, MockedShard) {
  BOOST_TEST(ping_pong() == 1U);
  fail_next_commit(RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS);
  ping_pong();
  BOOST_TEST(ping_pong() == 1U);
}

BOOST_AUTO_TEST_CASE(a_failed_commit_or_an_expired_transaction_leads_to_a_new_epoch) {
  for (const auto error :
       {RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID, RD_KAFKA_RESP_ERR_INVALID_TXN_STATE,
        RD_KAFKA_RESP_ERR_PRODUCER_FENCED}) {
    BOOST_TEST_INFO_SCOPE(rd_kafka_err2name(error));
    MockedShard shard;
    BOOST_TEST(shard.ping_pong() == 1U);
    shard.fail_next_commit(error);
    shard.ping_pong();
    BOOST_TEST(shard.ping_pong() == 2U);
  }
}

BOOST_FIXTURE_TEST_CASE(a_permission_that_is_withdrawn_ends_the_service, MockedShard) {
  BOOST_TEST(ping_pong() == 1U);
  fail_next_commit(RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
  ping();
  BOOST_CHECK_THROW(await_end(), Refused);
}

}  // namespace weir::kafka
