// The policy that custom resources make with the file's.
#include "kubernetes/declarations.hpp"

#include <boost/test/unit_test.hpp>

namespace weir::kubernetes {
namespace {

std::vector<Declaration> declared_by(const std::string& cluster, Kind kind, const std::string& name,
                                     const std::string& spec) {
  Store store;
  const Json object{{"metadata", {{"name", name}}}, {"spec", Json::parse(spec)}};
  store.take(kind, {.others = std::vector<Json>(1, object)});
  return read_declarations(store, cluster);
}

Sum gpu_limit(const Amended& amended) {
  return amended.policy.pools.at(0).limit.at("gpu");
}

BOOST_AUTO_TEST_CASE(two_clusters_may_declare_one_pool_alike_and_what_is_in_force_wins) {
  const auto limit_of = [](const std::string& gpus) {
    return declared_by("", Kind::pool, "ml.vision", R"({"limit":{"gpu":)" + gpus + "}}");
  };
  const Amended alike = amend_policy({}, {}, {{"east", limit_of("4")}, {"west", limit_of("4")}});
  BOOST_TEST(alike.policy.pools.at(0).path == "/ml/vision");
  BOOST_TEST(alike.declared.at("west").value().at(0).fault.empty());

  const Amended unlike =
      amend_policy({}, alike.policy, {{"east", limit_of("9")}, {"west", limit_of("4")}});
  BOOST_TEST((gpu_limit(unlike) == 4000));
  BOOST_TEST(unlike.declared.at("east").value().at(0).fault.find("declared otherwise") !=
             std::string::npos);
  BOOST_TEST((gpu_limit(amend_policy(alike.policy, {}, {{"east", limit_of("9")}})) == 4000));
  BOOST_TEST((gpu_limit(amend_policy({}, alike.policy, {{"east", limit_of("9")}})) == 9000));
}

BOOST_AUTO_TEST_CASE(a_limit_on_what_no_pod_is_counted_for_is_a_fault) {
  const auto fault_of = [](const std::string& resource) {
    return declared_by("", Kind::pool, "ml", R"({"limit":{")" + resource + R"(":1}})").at(0).fault;
  };
  BOOST_TEST(fault_of("gpus").ends_with("did you mean 'gpu'?"));
  BOOST_TEST(fault_of("nvidia.com/gpu").ends_with("did you mean 'gpu'?"));
  BOOST_TEST(fault_of("example.com/fpga").empty());
}

BOOST_AUTO_TEST_CASE(a_lease_outlasts_the_silence_of_its_cluster_and_not_its_deletion) {
  const auto lease =
      declared_by("east", Kind::lease, "nights",
                  R"({"timeZone":"Asia/Tokyo","windows":[{"days":["Mon"]}],"cluster":"west"})");
  const Policy first = amend_policy({}, {}, {{"east", lease}}).policy;
  BOOST_TEST(first.leases.at(0).name == "east/nights");
  BOOST_TEST(first.leases.at(0).cluster == "east");
  BOOST_TEST(first.zones.contains("Asia/Tokyo"));
  BOOST_TEST((amend_policy({}, first, {{"east", std::nullopt}}).policy == first));
  BOOST_TEST((amend_policy({}, first, {{"east", std::vector<Declaration>{}}}).policy == Policy{}));
}

}  // namespace
}  // namespace weir::kubernetes
