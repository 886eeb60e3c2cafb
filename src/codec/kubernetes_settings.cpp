#include "codec/kubernetes_settings.hpp"

#include <fmt/format.h>

#include "codec/config.hpp"
#include "codec/policy_values.hpp"

namespace weir {
namespace {

KubernetesCluster read_api_cluster(const ConfigEntry& item, const Config& config,
                                   ConfigWalk& walk) {
  KubernetesCluster cluster;
  const auto path_key = [&](std::string_view name, std::string& path) {
    return ConfigKey{name, [&](const ConfigEntry& entry) {
                       path = walk.path_of(any_path().parse(single_value(entry.value)));
                     }};
  };
  const std::size_t faults = walk.faults();
  walk.read_keys(item, {key_for("cluster", cluster.name, any_name(), true),
                        path_key("kubeconfig", cluster.kubeconfig),
                        key_for("context", cluster.context, any_name()),
                        path_key("service_account", cluster.service_account),
                        key_for("scheduler_name", cluster.scheduler_name, any_name()),
                        key_for("node_prefix", cluster.node_prefix, any_name()),
                        key_for("shard", cluster.shard, any_name(), !config.kafka.shards.empty())});
  const auto refuse_if = [&](bool holds, std::string_view cause) {
    if (holds && walk.faults() == faults) {
      walk.note(item.line, item.key, cause);
    }
  };
  refuse_if(config.shadow.of.has_value(),
            "a shadow would bind pods; it takes no Kubernetes clusters");
  refuse_if(!cluster.shard.empty() && std::ranges::count(config.kafka.shards, cluster.shard) == 0,
            in_quotes(cluster.shard) + " is not among kafka.shards");
  refuse_if(cluster.kubeconfig.empty() && !cluster.context.empty(),
            "'context' needs a 'kubeconfig'");
  refuse_if(!cluster.kubeconfig.empty() && item.value["service_account"],
            "give 'kubeconfig' or 'service_account', not both");
  return cluster;
}

}  // namespace

std::vector<KubernetesCluster> read_kubernetes(const ConfigEntry& list, const Config& config,
                                               ConfigWalk& walk) {
  std::vector<KubernetesCluster> clusters;
  for (const ConfigEntry& item :
       walk.items_of(list, most_kubernetes_clusters,
                     "each cluster is such as '- {cluster: east, kubeconfig: east.yaml}'")) {
    const KubernetesCluster cluster = read_api_cluster(item, config, walk);
    for (const KubernetesCluster& other : clusters) {
      if (!cluster.name.empty() && other.name == cluster.name) {
        walk.note(item.line, item.key,
                  fmt::format("cluster {} is listed twice", in_quotes(cluster.name)));
      } else if (!cluster.name.empty() &&
                 std::tie(other.kubeconfig, other.context, other.service_account,
                          other.scheduler_name) == std::tie(cluster.kubeconfig, cluster.context,
                                                            cluster.service_account,
                                                            cluster.scheduler_name)) {
        walk.note(item.line, item.key,
                  fmt::format("it is reached as cluster {} is, so both would bind the same pods",
                              in_quotes(other.name)));
      }
    }
    clusters.push_back(cluster);
  }
  return clusters;
}

}  // namespace weir
