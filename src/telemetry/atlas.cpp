#include "telemetry/atlas.hpp"

#include "codec/text.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir::telemetry {
namespace {

/// An IPv4 address has no domain.
std::string short_name(const std::string& host) {
  const bool address = host.find_first_not_of("0123456789.") == std::string::npos;
  return address ? host : host.substr(0, host.find('.'));
}

}  // namespace

Atlas::Atlas(const FleetLedger& fleet) {
  for (const std::string& name : fleet.all_nodes()) {
    add(std::make_shared<const NodeSpec>(*fleet.find_node(name)));
    inherited_.insert(name);
  }
  for (const auto& [name, link] : fleet.shared_links()) {
    links_.emplace(name, link.rate);
  }
}

bool Atlas::concerns(const Change& change) {
  return std::holds_alternative<NodeSet>(change) || std::holds_alternative<NodeRemoved>(change) ||
         std::holds_alternative<LinkSet>(change) || std::holds_alternative<LinkRemoved>(change);
}

void Atlas::follow(const Change& change) {
  std::visit(Overloaded{[&](const NodeSet& set) {
                          remove(set.node->name);
                          add(set.node);
                        },
                        [&](const NodeRemoved& removed) {
                          remove(removed.name);
                          inherited_.erase(removed.name);
                        },
                        [&](const LinkSet& set) { links_[set.link.name] = set.link.rate; },
                        [&](const LinkRemoved& removed) { links_.erase(removed.name); },
                        [](const auto&) {}},
             change);
}

void Atlas::add(const std::shared_ptr<const NodeSpec>& node) {
  nodes_.emplace(node->name, node);
  const std::string lower = lower_case(node->name);
  by_lower_case_[lower].insert(node->name);
  by_short_name_[short_name(lower)].insert(node->name);
  for (const CardSpec& card : node->cards) {
    if (!card.uuid.empty()) {
      by_uuid_[card.uuid].insert(node->name);
    }
  }
}

void Atlas::remove(const std::string& name) {
  const auto gone = nodes_.extract(name);
  if (!gone) {
    return;
  }
  const auto unlist = [&](Index& index, const std::string& key) {
    if (auto* names = lookup(index, key);
        names != nullptr && names->erase(name) > 0 && names->empty()) {
      index.erase(key);
    }
  };
  unlist(by_lower_case_, lower_case(name));
  unlist(by_short_name_, short_name(lower_case(name)));
  for (const CardSpec& card : gone.mapped()->cards) {
    unlist(by_uuid_, card.uuid);
  }
}

const NodeSpec* Atlas::node(const std::string& name) const {
  const auto* found = lookup(nodes_, name);
  return found != nullptr ? found->get() : nullptr;
}

const NodeSpec* Atlas::only_one(const Index& index, const std::string& key) const {
  const auto* names = lookup(index, key);
  return names != nullptr && names->size() == 1 ? node(*names->begin()) : nullptr;
}

/// Two names with different domains are never the same host.
const NodeSpec* Atlas::host(std::string_view name) const {
  if (const NodeSpec* exact = node(std::string{name})) {
    return exact;
  }
  const std::string lower = lower_case(name);
  if (const NodeSpec* whole = only_one(by_lower_case_, lower)) {
    return whole;
  }
  const std::string brief = short_name(lower);
  return only_one(brief == lower ? by_short_name_ : by_lower_case_, brief);
}

const NodeSpec* Atlas::holder_of(std::string_view uuid) const {
  return only_one(by_uuid_, std::string{uuid});
}

std::optional<BitsPerSecond> Atlas::shared_link(const std::string& name) const {
  const BitsPerSecond* rate = lookup(links_, name);
  return rate != nullptr ? std::optional{*rate} : std::nullopt;
}

}  // namespace weir::telemetry
