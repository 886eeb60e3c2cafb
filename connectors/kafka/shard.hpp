// Puts one shard's ports together, and runs the live loop on them.
#pragma once

#include <functional>

#include "connectors/kafka/cluster.hpp"
#include "runtime/audience.hpp"

namespace weir::kafka {

struct ShardPorts {
  Mandate& mandate;
  PolicySource& policy;
  /// Called when nothing more will be written, before the clients are taken down.
  std::function<void()> on_stopped = [] {};
  Attachments attachments;
};

/// Returns on the cluster's stop, or throws Interrupted. The topics must exist.
void run_shard(Cluster& cluster, const Config& config, const ShardPorts& ports);

}  // namespace weir::kafka
