// The state of a cluster actor: it alone books the cluster's nodes and links.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/cluster/messages.hpp"
#include "core/cluster/state.hpp"
#include "core/migration/corrector.hpp"

namespace weir {

/// What one node is to do in an update: first take each description, then the observations.
struct NodeWork {
  NodeId node = 0;
  std::vector<std::shared_ptr<const NodeSpec>> descriptions;
  std::vector<NodeObservation> observations;
  bool removed = false;
};

class Cluster {
 public:
  explicit Cluster(std::string name) : state_(std::move(name)) {}

  /// The first half of an update. Returns the work for the nodes, each node once.
  std::vector<NodeWork> begin_update(ClusterUpdate update);
  /// Takes a node's answer to its work. Call it in the order of the work.
  void absorb(NodeId node, const NodeReport& report);
  ClusterReply end_update();

  ClusterReply place(const Grant& grant);
  ClusterReply plan(const Petition& petition);
  /// Leaves the nodes to their actors, as does `load`.
  [[nodiscard]] ClusterParts<Viewed> view() const { return {&state_.ledger(), &state_}; }
  ClusterReply load(const LoadImage& load);
  ClusterReply inspect();
  /// For a mirror.
  ClusterState& state() { return state_; }

 private:
  NodeWork& work_for(NodeId node);
  void apply(const Effect& effect);
  void follow_step(const JobKey& job, const Migrated& migrated);
  void note_losses(std::vector<Loss> losses);
  [[nodiscard]] std::vector<Loss> losses_at(const NodeAccount& node) const;
  /// Has the loan of the booking's node reviewed.
  void watch_loan(const JobKey& job, AttemptId leg);
  void conclude_roll_call();
  void adopt();
  std::vector<Reclaimer> review_policy();
  OrderResult fill(const Order& order, bool bid_only);
  /// Decides a change, unless this is a restore.
  void decide(JobKey job, Change change);

  void route(const Event& event);
  void observe_tasks(const NodeAccount& node, const Sample& sample, WallTime at);
  void observe_shared_link(const LinkSample& sample, WallTime at);

  ClusterReply take_reply();

  ClusterState state_;
  Corrector corrector_{state_};
  Lender lender_{state_};

  // Of the request in progress.
  bool restoring_ = false;
  bool reviewing_ = false;
  bool lending_ = false;
  bool anew_ = false;
  std::vector<std::shared_ptr<const JobSpec>> adopted_;
  std::vector<NodeWork> work_;
  absl::flat_hash_map<NodeId, std::size_t> work_index_;
  /// Marked only after the samples, all of which a restore must see with the same burst rooms.
  std::map<BookingId, BitsPerSecond> climbers_;
  ClusterReply reply_;
};

}  // namespace weir
