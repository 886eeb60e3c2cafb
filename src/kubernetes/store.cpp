#include "kubernetes/store.hpp"

#include <algorithm>

#include "core/model/lookup.hpp"

namespace weir::kubernetes {
namespace {

/// A node's status changes every few minutes in ways that do not matter here.
void trim(Kind kind, Json& object) {
  Json& metadata = object["metadata"];
  metadata.erase("managedFields");
  if (metadata.contains("annotations")) {
    std::erase_if(metadata["annotations"].get_ref<Json::object_t&>(),
                  [](const auto& entry) { return !entry.first.starts_with(annotation_prefix); });
  }
  if (kind == Kind::node) {
    Json status{{"allocatable", at(object, "status", "allocatable")}};
    for (const Json& condition : at(object, "status", "conditions")) {
      if (at(condition, "type") == "Ready") {
        status["ready"] = at(condition, "status");
      }
    }
    object["status"] = std::move(status);
    metadata.erase("resourceVersion");
  }
  // The items of a list lack these.
  object.erase("kind");
  object.erase("apiVersion");
}

}  // namespace

const Names& Store::listed(const Index& index, const std::string& key) {
  static const Names none;
  const Names* names = lookup(index, key);
  return names != nullptr ? *names : none;
}

void Store::enter(Index& index, const std::string& key, const std::string& name, bool present) {
  if (key.empty()) {
    return;
  }
  if (present) {
    index[key].insert(name);
  } else if (index[key].erase(name); index[key].empty()) {
    index.erase(key);
  }
}

const Pod* Store::find_pod(const std::string& uid) const {
  return lookup(pods_, uid);
}

const Json& Store::find(Kind kind, const std::string& key) const {
  static const Json none;
  const Json* object = lookup(all(kind), key);
  return object != nullptr ? *object : none;
}

void Store::index(const Pod& pod, bool present) {
  dirt_.pods.insert(pod.uid);
  if (!pod.gang.empty()) {
    dirt_.gangs.insert(pod.gang);
  }
  enter(by_gang_, pod.gang, pod.uid, present);
  enter(by_node_, pod.node, pod.uid, present);
  if (present && pod.selects_namespaces()) {
    selecting_namespaces_.insert(pod.uid);
  } else {
    selecting_namespaces_.erase(pod.uid);
  }
  if (!pod.node.empty() || pod.ended) {
    return;
  }
  if (present) {
    unbound_.insert(pod.uid);
  } else {
    unbound_.erase(pod.uid);
  }
  for (const auto* claims : {&pod.volume_claims, &pod.device_claims}) {
    for (const std::string& claim : *claims) {
      enter(by_claim_, claim, pod.uid, present);
    }
  }
}

void Store::take(Kind kind, Delivery delivery) {
  const bool gone = delivery.type == "DELETED";
  for (Pod& pod : delivery.pods) {
    gone ? remove(kind, pod.uid) : put(std::move(pod));
  }
  for (Json& object : delivery.others) {
    gone ? remove(kind, key_of(object)) : put(kind, std::move(object));
  }
}

void Store::put(Pod pod) {
  unlisted_.at(static_cast<std::size_t>(Kind::pod)).erase(pod.uid);
  const auto [entry, added] = pods_.try_emplace(pod.uid);
  Pod& known = entry->second;
  pod.first_version = added ? pod.version : known.first_version;
  count_claims(pod, 1);  // First, so that a claim which stays is never without users.
  if (!added) {
    count_claims(known, -1);
    index(known, false);
  }
  index(known = std::move(pod), true);
}

void Store::put(Kind kind, Json object) {
  const auto slot = static_cast<std::size_t>(kind);
  trim(kind, object);
  const std::string key = key_of(object);
  unlisted_.at(slot).erase(key);
  if (Json& known = objects_.at(slot)[key]; known != object) {
    change(kind, key, known, object);
    known = std::move(object);
  }
}

void Store::remove(Kind kind, const std::string& key) {
  if (kind == Kind::pod) {
    if (const auto entry = pods_.extract(key)) {
      count_claims(entry.mapped(), -1);
      index(entry.mapped(), false);
    }
  } else if (const auto entry = objects_.at(static_cast<std::size_t>(kind)).extract(key)) {
    change(kind, key, entry.mapped(), {});
  }
}

void Store::begin_list(Kind kind) {
  const std::vector<std::string> keys =
      kind == Kind::pod ? sorted_keys(pods_) : sorted_keys(all(kind));
  unlisted_.at(static_cast<std::size_t>(kind)) = {keys.begin(), keys.end()};
}

void Store::end_list(Kind kind) {
  for (const std::string& key : std::exchange(unlisted_.at(static_cast<std::size_t>(kind)), {})) {
    remove(kind, key);
  }
}

void Store::count_claims(const Pod& pod, std::int64_t sign) {
  if (!pod.own && !pod.node.empty()) {
    return;
  }
  for (const std::string& claim : pod.device_claims) {
    const std::int64_t users = wanted_claims_[claim] += sign;
    if (users == (sign > 0 ? 1 : 0)) {
      devices_.count_selections(find(Kind::device_claim, claim), sign);
      dirt_.nodes.merge(devices_.take_changed_nodes());
    }
    if (users == 0) {
      wanted_claims_.erase(claim);
    }
  }
}

void Store::note_driver(const Json& volume) {
  if (const std::string& driver = text(at(volume, "spec", "csi", "driver"));
      !driver.empty() && drivers_.insert(driver).second) {
    for (const auto& [name, node] : all(Kind::node)) {
      dirt_.nodes.insert(name);
    }
  }
}

void Store::soil_users(const std::string& claim) {
  const Names& users = listed(by_claim_, claim);
  dirt_.pods.insert(users.begin(), users.end());
}

void Store::change(Kind kind, const std::string& key, const Json& before, const Json& after) {
  switch (kind) {
    case Kind::node:
    case Kind::csi_node:
      dirt_.nodes.insert(key);
      break;
    case Kind::volume:
      note_driver(after);
      for (const Json* volume : {&before, &after}) {
        const Json& claim = at(*volume, "spec", "claimRef");
        soil_users(text(at(claim, "namespace")) + '/' + text(at(claim, "name")));
      }
      break;
    case Kind::device_claim:
      devices_.change_claim(before, after);
      if (wanted_claims_.contains(key)) {
        devices_.count_selections(after, 1);
        devices_.count_selections(before, -1);
      }
      for (const Json* claim : {&before, &after}) {
        if (const std::string& holder = holder_of(*claim); !holder.empty()) {
          enter(by_holder_, holder, key, claim == &after);
          dirt_.pods.insert(holder);
        }
      }
      [[fallthrough]];
    case Kind::volume_claim:
      soil_users(key);
      break;
    case Kind::slice:
      devices_.change_slice(before, after);
      std::ranges::for_each(by_claim_, [&](const auto& entry) { soil_users(entry.first); });
      break;
    case Kind::device_class:
      devices_.change_class(before, after);
      soil_unbound();
      break;
    case Kind::space:
      dirt_.namespaces = true;
      dirt_.pods.merge(Names{selecting_namespaces_});
      soil_unbound();
      break;
    case Kind::pool:
    case Kind::lease:
      dirt_.declarations = true;
      break;
    case Kind::pod:
      break;
  }
  dirt_.nodes.merge(devices_.take_changed_nodes());
}

}  // namespace weir::kubernetes
