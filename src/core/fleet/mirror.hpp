// The engine's ledgers and published readings again, on one thread and with no actors: a state that
// can be asked questions while the engine goes on.
#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/cluster/cluster.hpp"
#include "core/fleet/fleet.hpp"
#include "core/job/job.hpp"

namespace weir {

/// All that a mirror needs of the image: the rest is the nodes' and the cards' own.
std::shared_ptr<Image> copy_for_mirror(const Image& image);

/// It follows as a restore does, through the same classes. Only the smoothing in the nodes and the
/// cards is left out, whose results it is given.
class Mirror {
 public:
  Mirror() = default;
  /// Takes the parts out of the image.
  explicit Mirror(const std::shared_ptr<Image>& image);

  /// `news` is that of the tick's outcome.
  void follow(std::shared_ptr<const Tick> tick, std::vector<Effect> effects, const NodeNews* news);

  [[nodiscard]] const Context& context() const { return fleet_.context(); }
  [[nodiscard]] const FleetLedger& ledger() const { return fleet_.ledger(); }
  const Accounts& accounts() { return fleet_.settled_accounts(); }

  /// Null for a job that is not live.
  [[nodiscard]] const JobLedger* find_job(const JobKey& key) const;
  /// In no order.
  template <typename Visit>
  void each_job(Visit visit) const {
    for (const auto& [id, job] : jobs_) {
      visit(id, job.ledger());
    }
  }

  /// One that the ledger names. Whatever is booked on it for a question must be taken back.
  ClusterState& cluster(const std::string& name);

 private:
  void run(const NodeNews* news);
  ClusterReply serve(const std::string& name, ClusterRequest& request, const NodeNews* news);

  Fleet fleet_;
  absl::node_hash_map<JobId, Job> jobs_;
  std::map<std::string, Cluster> clusters_;
};

}  // namespace weir
