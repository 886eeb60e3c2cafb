#include "kubernetes/node.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "codec/quantity.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir::kubernetes {
namespace {

/// "eth0=25G, eth1=25G".
std::vector<LinkSpec> rates_in(const Json& annotations, const std::string& key) {
  std::vector<LinkSpec> rates;

  for (const auto item : absl::StrSplit(text(member(annotations, "weir.io/" + key)),
                                        absl::ByAnyChar(",;\n"), absl::SkipWhitespace())) {
    const std::vector<std::string> parts =
        absl::StrSplit(item, absl::ByAnyChar("=: \t\r"), absl::SkipEmpty());
    try {
      if (parts.size() != 2) {
        Field{}.refuse(in_quotes({item.data(), item.size()}) +
                       " is not a link and a rate, such as eth0=25G");
      }
      rates.push_back({required_name(parts[0], {}), parse_rate(parts[1], {})});
    } catch (const BadField& bad) {
      throw Unusable{fmt::format("annotation weir.io/{}: {}", key, bad.what())};
    }
  }
  return rates;
}

Json taints_of(const Json& node) {
  Json taints = Json::array({{{"key", pods_only_taint}}});
  for (const Json& taint : at(node, "spec", "taints")) {
    taints.push_back({{"key", as_name(text(at(taint, "key")))},
                      {"value", text(at(taint, "value"))},
                      {"effect", at(taint, "effect")}});
  }
  // A controller adds the same taints, but only a moment later.
  if (at(node, "spec", "unschedulable") == true) {
    taints.push_back({{"key", "node.kubernetes.io/unschedulable"}});
  }
  if (const Json& ready = at(node, "status", "ready"); ready == "False" || ready == "Unknown") {
    taints.push_back({{"key", ready == "False" ? "node.kubernetes.io/not-ready"
                                               : "node.kubernetes.io/unreachable"}});
  }
  return taints;
}

/// A device plugin's GPUs are a named resource too. The kubelet chooses among them, so Weir's cards
/// only stand for them, and the count is what must hold.
void add_resources(const Json& node, Json& body) {
  const Json& labels = at(node, "metadata", "labels");
  Json& cards = body["cards"];
  for (const auto& [name, quantity] : at(node, "status", "allocatable").items()) {
    const std::int64_t amount = thousandths(text(quantity));
    body["resources"][as_name(name)] =
        amount_for_event(name, name == "memory" ? amount / 1000 * 1000 : amount);
    for (std::int64_t left = counts_gpus(name) ? amount / 1000 : 0;
         left > 0 && cards.size() < limits::cards_per_node / 2; --left) {
      cards.push_back({{"name", fmt::format("gpu{}", cards.size())},
                       {"model", text(at(labels, name + ".product"))},
                       {"tags", Json::array({as_name(name)})}});
    }
  }
}

void add_volume_limits(const Json& node, const Store& store, Json& body) {
  constexpr std::int64_t no_limit = 1'000'000;
  for (const std::string& driver : store.drivers()) {
    body["resources"][volumes_of(driver)] = no_limit;
  }
  for (const Json& driver : at(store.find(Kind::csi_node, key_of(node)), "spec", "drivers")) {
    body["resources"][volumes_of(text(at(driver, "name")))] =
        number(at(driver, "allocatable", "count"), no_limit);
  }
}

Json host_of(const Json& node, const std::string& name, const std::string& cluster,
             const Store& store) {
  Json body{{"name", name},
            {"cluster", cluster},
            {"describes", "host"},
            {"taints", taints_of(node)},
            {"cards", Json::array()}};
  for (const auto& [key, value] : at(node, "metadata", "labels").items()) {
    body["labels"][as_name(key)] = value;
  }
  body["labels"][cluster_label] = cluster;
  body["labels"][node_label] = key_of(node);
  add_resources(node, body);
  add_volume_limits(node, store, body);
  for (const CardSpec& card : store.devices().cards_of(key_of(node))) {
    if (body["cards"].size() < limits::cards_per_node) {
      body["cards"].push_back({{"name", card.name},
                               {"kind", to_text(card.kind)},
                               {"model", card.model},
                               {"uuid", card.uuid},
                               {"memory", card.memory.count},
                               {"queues", card.queues},
                               {"tags", card.tags}});
    }
  }
  return body;
}

/// Each link gets a NIC, whose path goes on over the uplinks.
NodeDescription with_links(Json body, const Json& annotations) {
  NodeDescription described;
  const std::vector<LinkSpec> uplinks = rates_in(annotations, "uplinks");
  const std::vector<LinkSpec> links = rates_in(annotations, "links");
  for (const LinkSpec& link : links) {
    Json path = Json::array({link.name});
    for (const LinkSpec& uplink : uplinks) {
      path.push_back(uplink.name);
    }
    body["describes"] = "all";
    body["links"].push_back({{"name", link.name}, {"bandwidth", link.rate.count}});
    body["cards"].push_back({{"name", link.name}, {"kind", "nic"}, {"path", std::move(path)}});
  }
  for (const LinkSpec& uplink : uplinks) {
    const Event event = checked_event(
        "link",
        {{"name", uplink.name}, {"cluster", body["cluster"]}, {"bandwidth", uplink.rate.count}});
    described.uplinks.push_back(std::get<SetLink>(event.payload).link);
  }
  described.node = std::get<SetNode>(checked_event("node", std::move(body)).payload).node;
  for (const LinkSpec& link : rates_in(annotations, "traffic")) {
    if (!links.empty() && std::ranges::count(links, link.name, &LinkSpec::name) == 0) {
      throw Unusable{"weir.io/traffic names " + link.name + ", which weir.io/links does not"};
    }
    described.traffic = described.traffic.value_or(Sample{described.node->name});
    described.traffic->links.push_back({link.name, link.rate});
  }
  return described;
}

}  // namespace

NodeDescription describe_node(const Json& node, const std::string& name, const std::string& cluster,
                              const Store& store) {
  const Json& annotations = at(node, "metadata", "annotations");
  try {
    return with_links(host_of(node, name, cluster, store), annotations);
  } catch (const Unusable& fault) {
    NodeDescription plain = with_links(host_of(node, name, cluster, store), {});
    plain.fault = fault.what();
    return plain;
  }
}

}  // namespace weir::kubernetes
