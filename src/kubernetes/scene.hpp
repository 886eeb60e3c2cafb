// All that the connector knows of one cluster, which its parts share.
#pragma once

#include <string>

#include "kubernetes/errands.hpp"
#include "kubernetes/registrar.hpp"
#include "kubernetes/translator.hpp"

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

  KubernetesCluster settings;
  Policy policy;
  Now now;
  Store store;
  Translator translator{store, settings.name};
  Books books;
  Outbox outbox;
  Errands errands{store, outbox, now};
  Registrar registrar{settings, store, books, outbox};
};

}  // namespace weir::kubernetes
