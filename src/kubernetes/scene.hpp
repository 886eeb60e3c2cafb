// All that the connector knows of one cluster, which its parts share.
#pragma once

#include <map>
#include <string>
#include <variant>

#include "kubernetes/errands.hpp"
#include "kubernetes/job.hpp"
#include "kubernetes/registrar.hpp"

namespace weir::kubernetes {

struct Scene {
  Scene(KubernetesCluster given, Books first, Policy in_force)
      : settings(std::move(given)), policy(std::move(in_force)), books(std::move(first)) {}
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  /// Null for one that has gone or has ended: neither takes any room.
  [[nodiscard]] const Pod* live_pod(const std::string& uid) const {
    const Pod* pod = store.find_pod(uid);
    return pod != nullptr && !pod->ended ? pod : nullptr;
  }
  [[nodiscard]] bool is_bound(const Pod& pod) const { return !errands.node_of(pod).empty(); }
  /// Whether it is bound to the node that has this name in Weir.
  [[nodiscard]] bool is_on(const Pod& pod, const std::string& name) const {
    const NodeSpec* node = registrar.find(errands.node_of(pod));
    return node != nullptr && node->name == name;
  }
  [[nodiscard]] bool is_lent() const { return policy.leases_out(settings.name); }

  /// Or why there is none. It is kept for one pass.
  const std::variant<Translation, std::string>& translation_of(const Pod& pod) {
    const auto [entry, added] = translations.try_emplace(pod.uid);
    try {
      if (added) {
        entry->second = translate(pod, store, settings.name);
      }
    } catch (const Unusable& fault) {
      entry->second = fault.what();
    }
    return entry->second;
  }

  KubernetesCluster settings;
  Policy policy;
  Now now;
  Store store{settings.scheduler_name};
  Books books;
  Outbox outbox;
  Errands errands{store, outbox, now};
  Registrar registrar{settings, store, books, outbox};
  std::map<std::string, std::variant<Translation, std::string>> translations;
};

}  // namespace weir::kubernetes
