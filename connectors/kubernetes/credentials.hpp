// How to reach an API server, from a kubeconfig or a service account.
#pragma once

#include <string>

#include "codec/kubernetes_settings.hpp"

namespace weir::kubernetes {

/// All but the server may be empty. No message or log may hold the token or the key.
struct Credentials {
  std::string server;
  std::string proxy;
  bool insecure = false;
  // In PEM.
  std::string authority;
  std::string certificate;
  std::string key;
  std::string token;

  bool operator==(const Credentials&) const = default;
};

/// Reads the files afresh, since tokens are rotated. Throws InputError.
Credentials load_credentials(const KubernetesCluster& cluster);

}  // namespace weir::kubernetes
