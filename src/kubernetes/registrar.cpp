#include "kubernetes/registrar.hpp"

#include <fmt/format.h>

#include "core/model/lookup.hpp"

namespace weir::kubernetes {

Registrar::Registrar(const KubernetesCluster& settings, Store& store, const Books& books,
                     Outbox& outbox)
    : settings_(settings), store_(store), books_(books), outbox_(outbox) {
  for (const NodeId id : books.cluster().all_nodes()) {
    const NodeSpec& spec = *books.cluster().node(id).spec;
    const std::string* node = lookup(spec.labels, node_label);
    if (node == nullptr) {
      continue;
    }
    if (settings.node_prefix.empty() && spec.name == as_name(settings.name + '/' + *node)) {
      qualified_.insert(*node);
    }
    if (spec.name != name_of(*node)) {  // The prefix has changed.
      outbox.send(Stage::topology, {.payload = RemoveNode{spec.name}});
    }
    store.dirt().nodes.insert(*node);
  }
}

std::string Registrar::name_of(const std::string& node) const {
  return as_name((qualified_.contains(node) ? settings_.name + '/' : settings_.node_prefix) + node);
}

bool Registrar::is_registered(const NodeSpec& wanted) const {
  const NodeAccount* known = books_.cluster().find_node(wanted.name);
  return known != nullptr && merged(known->spec.get(), wanted) == *known->spec;
}

const NodeSpec* Registrar::find(const std::string& node) const {
  const auto* wanted = lookup(wanted_, node);
  return wanted != nullptr ? wanted->get() : nullptr;
}

const NodeSpec* Registrar::find_named(const std::string& name) const {
  const std::string* node = lookup(nodes_, name);
  return node != nullptr ? find(*node) : nullptr;
}

void Registrar::describe(const Names& nodes, WallTime now) {
  sent_.clear();
  for (const std::string& node : nodes) {
    const Json& object = store_.find(Kind::node, node);
    traffic_.erase(node);
    if (object.is_null()) {
      remove(node);
      qualified_.erase(node);
      faults_.erase(node);
      continue;
    }
    try {
      NodeDescription described = describe_node(object, name_of(node), settings_.name, store_);
      complain(node, described.fault.empty() ? "" : "it goes without links: " + described.fault,
               now);
      set(node, std::move(described));
    } catch (const Unusable& fault) {
      complain(node, std::string{"Weir cannot use it: "} + fault.what(), now);
      remove(node);
    }
  }
}

void Registrar::set(const std::string& node, NodeDescription described) {
  const NodeSpec& spec = *(wanted_[node] = std::move(described.node));
  nodes_[spec.name] = node;
  for (const SharedLinkSpec& link : described.uplinks) {
    if (const LinkAccount* known = books_.cluster().find_link({.name = link.name});
        known == nullptr || known->rate != link.rate) {
      outbox_.send(Stage::topology, {.payload = SetLink{link}});
    }
  }
  if (!is_registered(spec)) {
    outbox_.send(Stage::topology, {.payload = SetNode{wanted_[node]}}, {node});
    sent_.insert(node);
  }
  if (books_.cluster().find_node(spec.name) == nullptr) {
    store_.dirt().pods.merge(Names{store_.pods_on(node)});
  }
  if (described.traffic) {
    outbox_.send(Stage::topology, {.payload = traffic_[node] = *std::move(described.traffic)});
  }
}

void Registrar::remove(const std::string& node) {
  const std::string name = name_of(node);
  wanted_.erase(node);
  nodes_.erase(name);
  if (books_.cluster().find_node(name) != nullptr) {
    outbox_.send(Stage::topology, {.payload = RemoveNode{name}});
  }
}

void Registrar::complain(const std::string& node, const std::string& fault, WallTime now) {
  if (fault.empty()) {
    faults_.erase(node);
  } else if (std::exchange(faults_[node], fault) != fault) {
    outbox_.warn(fmt::format("node {}: {}", node, fault));
    outbox_.note({{}, node, node}, "UnusableByWeir", fault, true, now);
  }
}

void Registrar::check(const std::string& name) {
  if (const NodeSpec* wanted = find_named(name); wanted != nullptr && !is_registered(*wanted)) {
    store_.dirt().nodes.insert(nodes_.at(name));
  }
}

void Registrar::refuse(const std::string& node, const Reject& reject) {
  nodes_.erase(name_of(node));
  wanted_.erase(node);
  traffic_.erase(node);
  if (reject.field == "node.cluster" && qualified_.insert(node).second) {
    outbox_.warn(fmt::format(
        "another cluster has a node {}, so this one is {} in Weir; set node_prefix to choose", node,
        name_of(node)));
    store_.dirt().nodes.insert(node);
  } else {
    outbox_.warn(fmt::format("node {} was refused: {}", node, reject.message));
  }
}

void Registrar::repeat_traffic() {
  for (const auto& [node, sample] : traffic_) {
    outbox_.send(Stage::topology, {.payload = sample});
  }
}

}  // namespace weir::kubernetes
