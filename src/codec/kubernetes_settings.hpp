// The `kubernetes` section of the configuration.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace weir {

struct Config;
struct ConfigEntry;
class ConfigWalk;

/// Each has a thread, and a dozen connections.
inline constexpr std::size_t most_kubernetes_clusters = 256;

struct KubernetesCluster {
  std::string name;
  std::string kubeconfig;  // Absolute. Empty where Weir runs in the cluster.
  std::string context;     // Empty for the kubeconfig's current one.
  /// The folder with `token` and `ca.crt`.
  std::string service_account = "/var/run/secrets/kubernetes.io/serviceaccount";
  std::string scheduler_name = "weir";
  std::string node_prefix;
  std::string shard;

  bool operator==(const KubernetesCluster&) const = default;
};

/// Faults are noted in `walk`.
std::vector<KubernetesCluster> read_kubernetes(const ConfigEntry& list, const Config& config,
                                               ConfigWalk& walk);

}  // namespace weir
