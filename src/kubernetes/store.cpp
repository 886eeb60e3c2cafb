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
  if (!added) {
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

void Store::soil_users(const std::string& claim) {
  const Names& users = listed(by_claim_, claim);
  dirt_.pods.insert(users.begin(), users.end());
}

void Store::change(Kind kind, const std::string& key, const Json& before, const Json& after) {
  switch (kind) {
    case Kind::node:
      dirt_.nodes.insert(key);
      break;
    case Kind::volume:
      for (const Json* volume : {&before, &after}) {
        const Json& claim = at(*volume, "spec", "claimRef");
        soil_users(text(at(claim, "namespace")) + '/' + text(at(claim, "name")));
      }
      break;
    case Kind::device_claim:
      devices_.change_claim(before, after);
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
