#include "kubernetes/devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "kubernetes/cel_values.hpp"

namespace weir::kubernetes {
namespace {

/// A slice does not say what its devices are, so the name of their driver has to.
CardKind kind_by_driver(const std::string& driver) {
  const auto mentions = [&](const char* word) { return driver.find(word) != std::string::npos; };
  if (mentions("gpu")) {
    return CardKind::gpu;
  }
  if (mentions("fpga")) {
    return CardKind::fpga;
  }
  return driver.ends_with("dra.net") ||
                 std::ranges::any_of(std::array{"dranet", "network", "nic.", "sriov", "rdma"},
                                     mentions)
             ? CardKind::nic
             : CardKind::npu;
}

/// A name with no domain is in that of the driver.
template <typename Read>
Json by_domain(const Json& entries, const std::string& driver, Read read) {
  Json domains = Json::object();
  for (const auto& [name, entry] : entries.items()) {
    const std::size_t slash = name.find('/');
    try {
      Json value = read(entry);
      domains[slash == std::string::npos ? driver : name.substr(0, slash)][name.substr(slash + 1)] =
          std::move(value);
    } catch (const Unusable&) {
      continue;  // A selector that reads it says that it is missing.
    }
  }
  return domains;
}

Device read_device(const Json& given, const Json& spec) {
  const std::string& driver = text(at(spec, "driver"));
  Device device{driver, text(at(spec, "pool", "name")), text(at(given, "name"))};
  const auto attribute = [](const Json& value) {
    return value.contains("version") ? version_value(value["version"])
           : value.empty()           ? Json{}
                                     : value.front();
  };
  const auto capacity = [](const Json& value) { return quantity_value(at(value, "value")); };
  device.facts = {{"driver", driver},
                  {"attributes", by_domain(at(given, "attributes"), driver, attribute)},
                  {"capacity", by_domain(at(given, "capacity"), driver, capacity)}};
  const auto name_under = [&](const char* key) {
    const std::string& value = text(at(device.facts, "attributes", driver, key));
    return is_printable(value) ? value : "";
  };
  CardSpec& card = device.card;
  card.name =
      as_name(device.pool == text(at(spec, "nodeName")) ? driver + '/' + device.name : device.id());
  card.kind = kind_by_driver(driver);
  card.model = name_under("productName").empty() ? name_under("model") : name_under("productName");
  card.uuid = name_under("uuid");
  card.memory = {number(at(device.facts, "capacity", driver, "memory", "#quantity")) / 1000};
  card.queues = card.kind == CardKind::nic ? 1 : 0;
  return device;
}

/// Weir would have to keep count of what such a device shares, or wait for it to be attached.
bool is_out_of_reach(const Json& device) {
  const auto bars = [](const Json& taint) { return at(taint, "effect") != "None"; };
  return !at(device, "consumesCounters").empty() || !at(device, "bindingConditions").empty() ||
         at(device, "allowMultipleAllocations") == true ||
         std::ranges::any_of(at(device, "taints"), bars);
}

std::string tag_for(const std::string& device_class, const Json& selectors) {
  return as_name(selectors.empty() ? device_class
                                   : device_class + '#' + digest_of(to_bytes(selectors)));
}

void check_supported(const Json& request) {
  const Json& exactly = at(request, "exactly");
  const char* feature = exactly.is_null()                        ? "firstAvailable"
                        : at(exactly, "allocationMode") == "All" ? "allocationMode: All"
                        : at(exactly, "adminAccess") == true     ? "adminAccess"
                        : !at(exactly, "capacity").empty()       ? "capacity"
                                                                 : nullptr;
  if (feature != nullptr) {
    throw Unusable{fmt::format("Weir does not support {}", feature)};
  }
}

}  // namespace

const std::string& holder_of(const Json& claim) {
  const Json& users = at(claim, "status", "reservedFor");
  const Json& holder = at(claim, "metadata", "annotations", holder_annotation);
  return text(users.size() == 1 && at(users.front(), "uid") == holder ? holder : at(claim, ""));
}

void Devices::change_slice(const Json& before, const Json& after) {
  if (const std::string& node = text(at(before, "spec", "nodeName")); !node.empty()) {
    slices_[node].erase(key_of(before));
    if (slices_[node].empty()) {
      slices_.erase(node);
      std::erase_if(nodes_, [&](const auto& entry) { return entry.second == node; });
    }
    changed_.insert(node);
  }
  const Json& spec = at(after, "spec");
  if (const std::string& node = text(at(spec, "nodeName")); !node.empty()) {
    Slice slice{text(at(spec, "driver")) + '/' + text(at(spec, "pool", "name")),
                number(at(spec, "pool", "generation"))};
    for (const Json& device : at(spec, "devices")) {
      if (!is_out_of_reach(device)) {
        slice.devices.push_back(read_device(device, spec));
      }
    }
    nodes_[slice.pool] = node;
    slices_[node][key_of(after)] = std::move(slice);
    changed_.insert(node);
  }
}

void Devices::change_class(const Json& before, const Json& after) {
  if (!after.is_null()) {
    count_selection(key_of(after), {}, 1);
    classes_[key_of(after)] = compile(at(after, "spec", "selectors"));
  } else {
    classes_.erase(key_of(before));
  }
  if (!before.is_null()) {
    count_selection(key_of(before), {}, -1);
  }
  change_all();
}

void Devices::change_claim(const Json& before, const Json& after) {
  count_claim(before, -1);
  count_claim(after, 1);
}

void Devices::count_selections(const Json& claim, std::int64_t sign) {
  for (const Json& request : at(claim, "spec", "devices", "requests")) {
    count_selection(text(at(request, "exactly", "deviceClassName")),
                    at(request, "exactly", "selectors"), sign);
  }
}

void Devices::count_claim(const Json& claim, std::int64_t sign) {
  for (const Json& result : at(claim, "status", "allocation", "devices", "results")) {
    if (at(result, "adminAccess") == true) {
      continue;
    }
    const std::string pool = text(at(result, "driver")) + '/' + text(at(result, "pool"));
    const std::string id = pool + '/' + text(at(result, "device"));
    if (sign > 0) {
      claims_[id][key_of(claim)] = !holder_of(claim).empty();
    } else if (claims_[id].erase(key_of(claim)); claims_[id].empty()) {
      claims_.erase(id);
    }
    if (const std::string* node = lookup(nodes_, pool)) {
      changed_.insert(*node);
    }
  }
}

Devices::Compiled Devices::compile(const Json& selectors) {
  Compiled compiled;
  for (const Json& selector : selectors) {
    const std::string& expression = text(at(selector, "cel", "expression"));
    try {
      compiled.selectors.push_back(compile_selector(expression));
    } catch (const Unusable& fault) {
      compiled.fault = fmt::format("Weir cannot evaluate the selector {}: {}",
                                   in_quotes(expression), fault.what());
    }
  }
  return compiled;
}

void Devices::count_selection(const std::string& device_class, const Json& selectors,
                              std::int64_t sign) {
  const std::string tag = tag_for(device_class, selectors);
  Selection& selection = selections_[tag];
  if (selection.users == 0) {
    selection = {device_class, compile(selectors)};
    change_all();
  }
  selection.users += sign;
  // A tag that has gone stays on the cards until they are described for another reason.
  if (selection.users == 0) {
    selections_.erase(tag);
  }
}

void Devices::change_all() {
  for (const auto& [node, slices] : slices_) {
    changed_.insert(node);
    for (const auto& [name, slice] : slices) {
      for (const Device& device : slice.devices) {
        device.verdicts.clear();
      }
    }
  }
}

/// Only the latest generation of a pool counts.
std::vector<const Device*> Devices::on(const std::string& node) const {
  std::vector<const Device*> devices;
  const auto* slices = lookup(slices_, node);
  if (slices == nullptr) {
    return devices;
  }
  std::map<std::string, std::int64_t> latest;
  for (const auto& [name, slice] : *slices) {
    latest[slice.pool] = std::max(latest[slice.pool], slice.generation);
  }
  std::set<std::string> seen;
  for (const auto& [name, slice] : *slices) {
    for (const Device& device : slice.devices) {
      if (slice.generation == latest[slice.pool] && seen.insert(device.card.name).second) {
        devices.push_back(&device);
      }
    }
  }
  return devices;
}

const std::optional<std::string>& Devices::verdict(const Device& device,
                                                   const std::string& tag) const {
  const auto [entry, added] = device.verdicts.try_emplace(tag, "");
  const Selection& selection = selections_.at(tag);
  const auto meets = [&](const Compiled* compiled) {
    return compiled != nullptr && compiled->fault.empty() &&
           std::ranges::all_of(compiled->selectors,
                               [&](const Selector& selector) { return selector(device.facts); });
  };
  try {
    if (added && meets(lookup(classes_, selection.device_class)) && meets(&selection.own)) {
      entry->second.reset();
    }
  } catch (const Unusable& fault) {
    entry->second = fmt::format("; on device {} a selector fails: {}", device.id(), fault.what());
  }
  return entry->second;
}

std::vector<CardSpec> Devices::cards_of(const std::string& node) const {
  std::vector<CardSpec> cards;
  for (const Device* device : on(node)) {
    if (const auto* claims = lookup(claims_, device->id());
        claims != nullptr && (claims->size() > 1 || !claims->begin()->second)) {
      continue;
    }
    CardSpec& card = cards.emplace_back(device->card);
    for (const auto& [tag, selection] : selections_) {
      if (!verdict(*device, tag)) {
        card.tags.push_back(tag);
      }
    }
    // Past the limit a pod waits for its tag; but a class alone always has one.
    std::ranges::stable_partition(card.tags,
                                  [&](const std::string& tag) { return classes_.contains(tag); });
    card.tags.resize(std::min(card.tags.size(), limits::entries_per_list));
  }
  return cards;
}

const Device* Devices::find(const std::string& node, const std::string& name) const {
  for (const Device* device : on(node)) {
    if (device->card.name == name || device->id() == name) {
      return device;
    }
  }
  return nullptr;
}

CardKind Devices::kind_of(const std::string& tag) const {
  std::size_t devices = 0;
  std::string error;
  for (const auto& [node, slices] : slices_) {
    for (const Device* device : on(node)) {
      const std::optional<std::string>& miss = verdict(*device, tag);
      if (!miss) {
        return device->card.kind;
      }
      ++devices;
      error = error.empty() ? *miss : error;
    }
  }
  throw Unusable{fmt::format(
      "none of the {} devices that Weir can allocate meets its class and its selectors{}", devices,
      error)};
}

DeviceAsk Devices::ask_of(const Json& request) const {
  check_supported(request);
  const Json& exactly = at(request, "exactly");
  DeviceAsk ask{text(at(request, "name")), text(at(exactly, "deviceClassName")),
                number(at(exactly, "count"), 1)};
  const Compiled* device_class = lookup(classes_, ask.device_class);
  if (device_class == nullptr) {
    throw Unusable{fmt::format("there is no DeviceClass {}", ask.device_class)};
  }
  ask.tag = tag_for(ask.device_class, at(exactly, "selectors"));
  for (const Compiled* compiled : {device_class, &selections_.at(ask.tag).own}) {
    if (!compiled->fault.empty()) {
      throw Unusable{compiled->fault};
    }
  }
  ask.kind = kind_of(ask.tag);
  return ask;
}

std::vector<DeviceAsk> Devices::asks_of(const Json& claim) const {
  if (!at(claim, "spec", "devices", "constraints").empty()) {
    throw Unusable{
        fmt::format("claim {}: Weir does not support constraints between devices", key_of(claim))};
  }
  std::vector<DeviceAsk> asks;
  for (const Json& request : at(claim, "spec", "devices", "requests")) {
    try {
      asks.push_back(ask_of(request));
    } catch (const Unusable& fault) {
      throw Unusable{fmt::format("claim {}, request {}: {}", key_of(claim),
                                 text(at(request, "name")), fault.what())};
    }
  }
  return asks;
}

}  // namespace weir::kubernetes
