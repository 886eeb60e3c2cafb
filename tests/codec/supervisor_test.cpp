// The settings of Kubernetes clusters, and the fields of a job that another system supervises.
#include <boost/test/unit_test.hpp>

#include "config_file.hpp"
#include "tests/codec/support.hpp"

namespace weir {
namespace {

BOOST_FIXTURE_TEST_SUITE(supervisors, ConfigFile)

BOOST_AUTO_TEST_CASE(one_api_server_may_serve_under_two_scheduler_names) {
  const Config config = load(
      "kubernetes: [{cluster: a, kubeconfig: /k}, {cluster: b, kubeconfig: /k, "
      "scheduler_name: batch}]");
  BOOST_TEST_REQUIRE(config.kubernetes.size() == 2U);
  BOOST_TEST(config.kubernetes[0].scheduler_name == "weir");
  BOOST_TEST(config.kubernetes[1].scheduler_name == "batch");
}

BOOST_AUTO_TEST_CASE(a_faulty_cluster_is_refused_with_its_cause) {
  for (const auto& [clusters, cause] : std::vector<std::pair<std::string, std::string>>{
           {"{kubeconfig: k}", "cluster"},
           {"{cluster: a, kubeconfg: k}", "did you mean 'kubeconfig'"},
           {"{cluster: a, context: c}", "needs a 'kubeconfig'"},
           {"{cluster: a, kubeconfig: k, service_account: s}", "not both"},
           {"{cluster: a, shard: s}", "not among kafka.shards"},
           {"{cluster: a, kubeconfig: k}, {cluster: a}", "listed twice"},
           {"{cluster: a}, {cluster: b}", "both would bind the same pods"}}) {
    const std::string said = fault(fmt::format("kubernetes: [{}]", clusters));
    BOOST_TEST(said.starts_with("FILE:1"), clusters << " gives: " << said);
    BOOST_TEST(said.find(cause) != std::string::npos, clusters << " gives: " << said);
  }
}

BOOST_AUTO_TEST_CASE(what_only_weir_could_restart_is_refused) {
  check_rejects(
      R"({"submit":{"job":"j",)", "}}",
      {{R"("supervised":true,"kind":"daemon")", "submit.kind", "a batch job or a service"},
       {R"("supervised":true,"retries":1)", "submit.retries", "only once"},
       {R"("adopt":{})", "submit.adopt.node", "required"},
       {R"("adopt":{"node":"n"},"tasks":2)", "submit.tasks", "one task"},
       {R"("adopt":{"node":"n","foreign":true},"migratable":true)", "submit.migratable",
        "never moves"},
       {R"("adopt":{"node":"n","foreign":true},"preemptible":true)", "submit.preemptible",
        "never evicts"}});
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
