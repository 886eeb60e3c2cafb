#include "kubernetes/constraints.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir::kubernetes {
namespace {

constexpr const char* required_terms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* preferred_terms = "preferredDuringSchedulingIgnoredDuringExecution";

Json test_of(const std::string& key, const std::string& test, Json values = Json::array()) {
  return {{"key", as_name(key)}, {"operator", test}, {"values", std::move(values)}};
}

Json test_like(const std::string& key, const Json& expression) {
  return test_of(key, text(at(expression, "operator")), expression.value("values", Json::array()));
}

Json tests_of(const Json& term) {
  Json tests = Json::array();
  for (const Json& expression : at(term, "matchExpressions")) {
    tests.push_back(test_like(text(at(expression, "key")), expression));
  }
  for (const Json& field : at(term, "matchFields")) {  // The only field is the node's name.
    tests.push_back(test_like(node_label, field));
  }
  return tests;
}

void append(Json& list, const Json& more) {
  for (const Json& item : more) {
    list.push_back(item);
  }
}

bool meets(const Json& selector, const Json& labels) {
  const auto has = [&](const auto& label) { return member(labels, label.key()) == label.value(); };
  const auto passes = [&](const Json& expression) {
    const Json& value = member(labels, text(at(expression, "key")));
    const std::string& test = text(at(expression, "operator"));
    return test.ends_with("In")
               ? (std::ranges::count(at(expression, "values"), value) > 0) == (test == "In")
               : value.is_null() != (test == "Exists");
  };
  const auto wanted = at(selector, "matchLabels").items();
  return std::all_of(wanted.begin(), wanted.end(), has) &&
         std::ranges::all_of(at(selector, "matchExpressions"), passes);
}

/// The pods that some terms select together, as a rule of a job.
class PodSet {
 public:
  explicit PodSet(const Json& cluster) { rule_["labels"][cluster_label] = cluster; }

  /// A term with no selector selects nothing. The API server has merged an affinity's label keys
  /// into it.
  void narrow(const Json& term, const Pod& pod, const Store& store) {
    const Json& selector = at(term, "labelSelector");
    empty_ |= selector.is_null();
    for (const auto& [key, value] : at(selector, "matchLabels").items()) {
      allow(key, Json::array({value}));
    }
    for (const Json& expression : at(selector, "matchExpressions")) {
      if (at(expression, "operator") == "In") {
        allow(text(at(expression, "key")), at(expression, "values"));
      } else {
        rule_["match"].push_back(test_like(text(at(expression, "key")), expression));
      }
    }
    narrow_to_namespaces(term, pod, store);
  }

  void allow(const std::string& key, const Json& values) {
    if (values.size() == 1 && !rule_["labels"].contains(as_name(key))) {
      rule_["labels"][as_name(key)] = values.front();  // Labels are indexed, and tests are not.
    } else {
      empty_ |= values.empty();
      rule_["match"].push_back(test_of(key, "In", values));
    }
  }

  [[nodiscard]] Json rule() const {
    return empty_ ? Json{{"labels", {{"weir.io/selects-no-pod", ""}}}} : rule_;
  }

  [[nodiscard]] Json over(const Json& term) const {
    Json whole = rule();
    whole["over"] = as_name(text(at(term, "topologyKey")));
    return whole;
  }

 private:
  void narrow_to_namespaces(const Json& term, const Pod& pod, const Store& store) {
    const Json& selector = at(term, "namespaceSelector");
    if (selector.is_object() && at(selector, "matchLabels").empty() &&
        at(selector, "matchExpressions").empty()) {
      return;
    }
    Json spaces = term.value("namespaces", Json::array());
    if (selector.is_object()) {
      for (const auto& [name, space] : store.all(Kind::space)) {
        if (meets(selector, at(space, "metadata", "labels"))) {
          spaces.push_back(name);
        }
      }
    } else if (spaces.empty()) {
      spaces.push_back(pod.space);
    }
    allow(namespace_label, spaces);
  }

  Json rule_;
  bool empty_ = false;
};

Json rule_of(const Json& term, const Pod& pod, const Store& store, const Json& submit) {
  PodSet pods(at(submit, "cluster"));
  pods.narrow(term, pod, store);
  return pods.over(term);
}

Json spread_of(const Json& constraint, const Pod& pod, const Store& store, const Json& submit) {
  PodSet pods(at(submit, "cluster"));
  pods.narrow(constraint, pod, store);
  for (const Json& key : at(constraint, "matchLabelKeys")) {
    if (const std::string* value = lookup(pod.labels, text(key))) {
      pods.allow(text(key), Json::array({*value}));
    }
  }
  const auto bounded = [&](const char* key) {
    return std::min<std::int64_t>(number(at(constraint, key), 1), limits::tasks_per_job);
  };
  return {{"over", as_name(text(at(constraint, "topologyKey")))},
          {"max_skew", bounded("maxSkew")},
          {"min_domains", bounded("minDomains")},
          {"among", pods.rule()},
          {"any_labels", at(constraint, "nodeAffinityPolicy") == "Ignore"},
          {"any_taints", at(constraint, "nodeTaintsPolicy") != "Honor"}};
}

std::string port_label(const HostPort& port, const char* any_address) {
  return fmt::format("host port {} on {}", port.port,
                     port.address.empty() ? any_address : port.address);
}

std::vector<std::string> exclusive_volumes(const Pod& pod, const Store& store) {
  std::vector<std::string> labels;
  for (const std::string& claim : pod.volume_claims) {
    if (std::ranges::count(at(store.find(Kind::volume_claim, claim), "spec", "accessModes"),
                           "ReadWriteOncePod") > 0) {
      labels.push_back(as_name("volume claim " + claim));
    }
  }
  return labels;
}

/// A volume from before node affinity names its zones in a label.
void require_zone(const Json& volume, Json& submit) {
  for (const std::string place : {"zone", "region"}) {
    const std::string key = "topology.kubernetes.io/" + place;
    for (const std::string& label : {key, "failure-domain.beta.kubernetes.io/" + place}) {
      if (const std::string& value = text(at(volume, "metadata", "labels", label));
          !value.empty()) {
        const std::vector<std::string> values = absl::StrSplit(value, "__");
        const auto term = [](Json test) {
          return Json{{"matchExpressions", Json::array({std::move(test)})}};
        };
        require_nodes({{"nodeSelectorTerms", Json::array({term(test_of(key, "In", values)),
                                                          term(test_of(key, "DoesNotExist"))})}},
                      submit);
      }
    }
  }
}

void require_volume(const std::string& key, bool own, const Store& store, Json& submit) {
  const Json& claim = store.find(Kind::volume_claim, key);
  const std::string& name = text(at(claim, "spec", "volumeName"));
  if (!own && name.empty() && !claim.is_null()) {
    return;  // Its own scheduler can choose a node for the volume.
  }
  const Json& volume = store.find(Kind::volume, name);
  const char* fault = claim.is_null()                                       ? "does not exist"
                      : at(claim, "metadata").contains("deletionTimestamp") ? "is being deleted"
                      : name.empty() ? "is not bound to a volume, and Weir does not choose a node "
                                       "for one that waits for its first consumer"
                      : volume.is_null() ? "names a volume that does not exist"
                                         : nullptr;
  if (fault != nullptr) {
    throw Unusable{fmt::format("PersistentVolumeClaim {} {}", key, fault)};
  }
  require_nodes(at(volume, "spec", "nodeAffinity", "required"), submit);
  require_zone(volume, submit);
}

void add_tolerations(const Json& placing, Json& submit) {
  Json& tolerations = submit["tolerations"] = Json::array({{{"key", pods_only_taint}}});
  for (const Json& given : at(placing, "tolerations")) {
    const std::string& test = text(at(given, "operator"));
    Json toleration{{"key", as_name(text(at(given, "key")))},
                    {"effect", text(at(given, "effect"))}};
    if (test.empty() || test == "Equal") {
      toleration["value"] = text(at(given, "value"));
    } else if (test != "Exists") {
      continue;  // To tolerate less breaks no rule.
    }
    tolerations.push_back(std::move(toleration));
  }
}

}  // namespace

Labels job_labels(const Pod& pod, const Store& store, const std::string& cluster) {
  Labels labels;
  for (const auto& [key, value] : pod.labels) {
    labels[as_name(key)] = value;
  }
  labels[cluster_label] = cluster;
  labels[namespace_label] = pod.space;
  for (const HostPort& port : pod.ports) {
    labels[port_label(port, "every address")] = "used";
    labels[port_label({port.port}, "some address")] = "used";
  }
  for (const std::string& volume : exclusive_volumes(pod, store)) {
    labels[volume] = "used";
  }
  return labels;
}

void require_nodes(const Json& selector, Json& submit) {
  if (selector.is_null()) {
    return;
  }
  std::vector<Json> terms;
  for (const Json& term : at(selector, "nodeSelectorTerms")) {
    if (Json tests = tests_of(term); !tests.empty()) {
      terms.push_back(std::move(tests));
    }
  }
  if (terms.empty()) {
    throw Unusable{
        "a node selector of the pod or of one of its claims has only empty terms, which no node "
        "meets"};
  }
  if (terms.size() == 1) {
    append(submit["match"], terms.front());
    return;
  }
  const Json earlier = submit.value("any_of", Json::array({Json::object()}));
  if (earlier.size() * terms.size() > limits::entries_per_list) {
    throw Unusable{fmt::format("its node affinity and its volumes make more than {} alternatives",
                               limits::entries_per_list)};
  }
  Json& both = submit["any_of"] = Json::array();
  for (const Json& one : earlier) {
    for (const Json& tests : terms) {
      both.push_back(one);
      append(both.back()["match"], tests);
    }
  }
}

void add_node_rules(const Pod& pod, const Json& placing, const Store& store, Json& submit) {
  for (const auto& [key, value] : at(placing, "nodeSelector").items()) {
    submit["selector"][as_name(key)] = value;
  }
  const Json& affinity = at(placing, "affinity", "nodeAffinity");
  require_nodes(at(affinity, required_terms), submit);
  for (const Json& wish : at(affinity, preferred_terms)) {
    if (Json tests = tests_of(at(wish, "preference")); !tests.empty()) {
      submit["prefer"].push_back({{"weight", at(wish, "weight")}, {"match", std::move(tests)}});
    }
  }
  add_tolerations(placing, submit);
  for (const std::string& claim : pod.volume_claims) {
    require_volume(claim, pod.own, store, submit);
  }
}

void add_anti_affinity(const Pod& pod, const Json& placing, const Store& store, Json& submit) {
  for (const Json& term : at(placing, "affinity", "podAntiAffinity", required_terms)) {
    submit["anti_affinity"].push_back(rule_of(term, pod, store, submit));
  }
}

void add_pod_rules(const Pod& pod, const Json& placing, const Store& store, Json& submit) {
  const Json& affinity = at(placing, "affinity");
  // A pod is company only if it meets all the terms.
  PodSet company(at(submit, "cluster"));
  for (const Json& term : at(affinity, "podAffinity", required_terms)) {
    company.narrow(term, pod, store);
  }
  for (const Json& term : at(affinity, "podAffinity", required_terms)) {
    submit["affinity"].push_back(company.over(term));
  }
  add_anti_affinity(pod, placing, store, submit);
  for (const auto& [given, rule] :
       {std::pair{"podAffinity", "affinity"}, std::pair{"podAntiAffinity", "anti_affinity"}}) {
    for (const Json& wish : at(affinity, given, preferred_terms)) {
      submit["prefer"].push_back(
          {{"weight", at(wish, "weight")},
           {rule, rule_of(at(wish, "podAffinityTerm"), pod, store, submit)}});
    }
  }
  for (const Json& constraint : at(placing, "topologySpreadConstraints")) {
    if (at(constraint, "whenUnsatisfiable") == "ScheduleAnyway") {
      submit["prefer"].push_back(
          {{"weight", limits::wish_weight}, {"spread", spread_of(constraint, pod, store, submit)}});
    } else {
      submit["spread"].push_back(spread_of(constraint, pod, store, submit));
    }
  }
  const auto avoid = [&](const std::string& label, const char* over) {
    submit["anti_affinity"].push_back({{"labels", {{label, "used"}}}, {"over", over}});
  };
  for (const HostPort& port : pod.ports) {
    avoid(port_label(port, "some address"), "");
    if (!port.address.empty()) {
      avoid(port_label({port.port}, "every address"), "");
    }
  }
  for (const std::string& volume : exclusive_volumes(pod, store)) {
    avoid(volume, cluster_label);
  }
}

}  // namespace weir::kubernetes
