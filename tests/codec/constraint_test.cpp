// Taints, constraints, kinds and upgrades in events: what is taken, and what is rejected.
#include "tests/codec/support.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

JobSpec submitted(const std::string& fields) {
  return *payload_of<Submit>(R"({"submit":{"job":"j",)" + fields + "}}").job;
}

void check_submits(const std::vector<BadEvent>& cases) {
  check_rejects(R"({"submit":{"job":"j",)", "}}", cases);
}

BOOST_AUTO_TEST_SUITE(constraints)

BOOST_AUTO_TEST_CASE(taints_are_a_set_however_they_are_spelt) {
  const auto node = payload_of<SetNode>(R"({"node":{"name":"n","cards":[{"name":"a","numa":0},
      {"name":"b"}],"taints":[{"key":"z","effect":"NO_EXECUTE"},{"key":"a","value":"x"},
      {"key":"z","effect":"NoExecute"},{"key":"m","effect":"prefer_no_schedule"}]}})")
                        .node;
  BOOST_CHECK((node->taints == std::vector<Taint>{{"a", "x", TaintEffect::no_schedule},
                                                  {"m", "", TaintEffect::prefer_no_schedule},
                                                  {"z", "", TaintEffect::no_execute}}));
  BOOST_CHECK(node->cards.at(0).numa == 0 && !node->cards.at(1).numa);
}

BOOST_AUTO_TEST_CASE(expressions_and_tolerations_are_sets) {
  const Demand demand = submitted(R"("match":[{"key":"zone","values":["b","a","b"]},
      {"key":"gen","operator":"gt","values":[-4]},{"key":"old","operator":"does_not_exist"}],
      "tolerations":[{"key":"k","value":""},{"key":"k"},{},{"effect":"NoExecute"},{}],
      "same_numa":true)")
                            .demand;
  BOOST_CHECK(
      (demand.match == std::vector<LabelExpression>{{"gen", LabelOperator::gt, {"-4"}},
                                                    {"old", LabelOperator::does_not_exist},
                                                    {"zone", LabelOperator::in, {"a", "b"}}}));
  BOOST_CHECK((demand.tolerations ==
               std::vector<Toleration>{{}, {.effect = TaintEffect::no_execute}, {"k"}, {"k", ""}}));
  BOOST_TEST(demand.same_numa);
}

BOOST_AUTO_TEST_CASE(a_layout_and_its_defaults) {
  const JobSpec job = submitted(R"("labels":{"app":"web"},"affinity":[{"job":"db","over":"rack"}],
      "anti_affinity":[{"labels":{"app":"web"}}],"max_per_node":2,"topology":{"label":"rack"},
      "spread":[{"over":"zone"},{"over":"row","max_skew":3}])");
  BOOST_CHECK((job.labels == Labels{{"app", "web"}}));
  BOOST_CHECK((job.layout == Layout{.affinity = {{"db", {}, "rack"}},
                                    .anti_affinity = {{"", {{"app", "web"}}, ""}},
                                    .spread = {{"zone", 1}, {"row", 3}},
                                    .max_per_node = 2,
                                    .topology = Topology{"rack", false}}));
}

BOOST_AUTO_TEST_CASE(what_goes_with_each_kind) {
  const JobSpec batch =
      submitted(R"("retries":3,"after":[{"job":"b","run":"1"},{"job":"a"},{"job":"a"}])");
  BOOST_TEST(batch.retries == 3);
  BOOST_CHECK((batch.after == std::vector<JobKey>{{"a"}, {"b", "1"}}));
  BOOST_CHECK(submitted(R"("kind":"service","upgrade":{})").upgrade == UpgradePlan{});
  const JobSpec daemon = submitted(R"("kind":"daemon","tasks":1,"migratable":false,
      "upgrade":{"batch":2,"min_ready":"0s","max_failures":1,"auto_rollback":true})");
  BOOST_CHECK(daemon.kind == JobKind::daemon && !daemon.preemptible);
  BOOST_CHECK((daemon.upgrade == UpgradePlan{2, 0s, 1, true}));
  BOOST_CHECK(
      (payload_of<Rollback>(R"({"rollback":{"job":"a","run":"1"}})").job == JobKey{"a", "1"}));
}

BOOST_AUTO_TEST_CASE(bad_taints_and_cards) {
  check_rejects(
      R"({"node":{"name":"n",)", "}}",
      {{R"("taints":[{"value":"x"}])", "node.taints[0].key", "required"},
       {R"("taints":[{"key":"k","effect":"Never"}])", "node.taints[0].effect",
        "NoSchedule, PreferNoSchedule, NoExecute"},
       {R"("taints":[)" + numbered(R"({"key":"k#"})", 257) + "]", "node.taints", "limit is 256"},
       {R"("cards":[{"name":"a","numa":-1}])", "node.cards[0].numa", "from 0"}});
}

BOOST_AUTO_TEST_CASE(bad_constraints) {
  check_submits({
      {R"("match":[{"values":["a"]}])", "submit.match[0].key", "required"},
      {R"("match":[{"key":"k"}])", "submit.match[0].values", "In needs at least one value"},
      {R"("match":[{"key":"k","operator":"="}])", "submit.match[0].operator", "In, NotIn, Exists"},
      {R"("match":[{"key":"k","operator":"Exists","values":["a"]}])", "submit.match[0].values",
       "takes no values"},
      {R"("match":[{"key":"k","operator":"Gt","values":[1,2]}])", "submit.match[0].values",
       "not 2 values"},
      {R"("match":[{"key":"k","operator":"Lt","values":[1.5]}])", "submit.match[0].values",
       "not '1.5'"},
      {R"("tolerations":[{"effect":"_"}])", "submit.tolerations[0].effect", "not one of"},
      {R"("labels":{"":"a"})", "submit.labels", "required"},
      {R"("affinity":[{"over":"rack"}])", "submit.affinity[0]", "needs a 'job' or 'labels'"},
      {R"("anti_affinity":[)" + numbered(R"({"job":"j#"})", 65) + "]", "submit.anti_affinity",
       "limit is 64"},
      {R"("spread":[{}])", "submit.spread[0].over", "max_per_node"},
      {R"("spread":[{"over":"a","max_skew":0}])", "submit.spread[0].max_skew", "from 1"},
      {R"("spread":[{"over":"a"},{"over":"a"}])", "submit.spread[1].over", "twice"},
      {R"("max_per_node":-1)", "submit.max_per_node", "from 0"},
      {R"("topology":{"required":true})", "submit.topology.label", "required"},
      {R"("after":[{"run":"1"}])", "submit.after[0].job", "required"},
  });
}

BOOST_AUTO_TEST_CASE(what_a_kind_rules_out) {
  check_submits({
      {R"("retries":-1)", "submit.retries", "from 0"},
      {R"("kind":"service","retries":1)", "submit.retries", "only a batch job"},
      {R"("upgrade":{})", "submit.upgrade", "not upgraded"},
      {R"("kind":"service","upgrade":{"batch":0})", "submit.upgrade.batch", "from 1"},
      {R"("kind":"service","upgrade":{"min_ready":"soon"})", "submit.upgrade.min_ready", "soon"},
      {R"("kind":"service","upgrade":{"max_failures":-1})", "submit.upgrade.max_failures",
       "from 0"},
      {R"("kind":"daemon","tasks":2)", "submit.tasks", "every node"},
      {R"("kind":"daemon","tasks":2,"min_tasks":2)", "submit.min_tasks", "every node"},
      {R"("kind":"daemon","migratable":true)", "submit.migratable", "every node"},
      {R"("kind":"daemon","spread":[{"over":"a"}])", "submit.spread", "every node"},
      {R"("kind":"daemon","topology":{"label":"a"})", "submit.topology", "every node"},
  });
  BOOST_TEST(rejected(R"({"rollback":{"job":"web","task":1}})").job.name == "web");
}

BOOST_AUTO_TEST_CASE(no_producer_can_set_a_scope) {
  BOOST_TEST(rejected(R"({"scope":"/ml","cancel":{"job":"a"}})").field == "scope");
  for (const Format format : {Format::json, Format::protobuf}) {
    const Event event{.payload = Cancel{{"a"}}, .scope = "/ml"};
    BOOST_TEST(accepted(encode_event(event, format), format).scope.empty());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
