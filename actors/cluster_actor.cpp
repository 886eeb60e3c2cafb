// The cluster actor: it owns one cluster's bookings and matrix, and its node actors.
#include "actors/shell.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"

namespace weir::actors {
namespace {

class ClusterShell final : public Shell<ClusterActor> {
 public:
  ClusterShell(caf::actor_config& config, Desk* desk, FleetActor fleet, std::string name)
      : Shell(config, desk, "cluster"), fleet_(std::move(fleet)), cluster_(std::move(name)) {}

  void on_exit() override {
    for (const auto& [id, node] : std::exchange(nodes_, {})) {
      send_exit(node, caf::exit_reason::user_shutdown);
    }
  }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](Letter<ClusterRequest>& letter) {
          slot_ = letter.slot;
          std::visit(Overloaded{
                         [&](ClusterUpdate& update) { begin(std::move(update)); },
                         [&](Grant& grant) { post(fleet_, cluster_.place(grant), slot_); },
                         [&](Petition& petition) { post(fleet_, cluster_.plan(petition), slot_); },
                         [&](Inspect&) { post(fleet_, cluster_.inspect(), slot_); },
                         [&](ViewState&) { begin_view(); },
                         [&](LoadImage& image) { load(image); },
                     },
                     letter.body);
        },
        [this](Letter<NodeReport>& letter) {
          reports_.receive(letter, [this](std::size_t slot) { wake(slot); });
          reply_if_complete();
        },
        [this](Letter<NodeParts<Viewed>>& letter) {
          views_.receive(letter, [this](std::size_t slot) { ask_for_view(slot); });
          show_if_complete();
        },
    };
  }

 private:
  void begin(ClusterUpdate update) {
    policy_ = update.context.policy;
    work_ = cluster_.begin_update(std::move(update));
    reports_.start(work_.size(), [this](std::size_t slot) { wake(slot); });
    reply_if_complete();
  }

  void wake(std::size_t slot) {
    prefetch_for(slot + look_ahead);
    NodeWork& work = work_[slot];
    NodeActor& node = nodes_[work.node];
    if (!node) {
      node = spawn_node(system(), desk(), this);
    }
    post(node,
         UnderPolicy<NodeWork>{std::exchange(work, {.node = work.node, .removed = work.removed}),
                               policy_},
         slot);
  }

  void prefetch_for(std::size_t slot) {
    if (slot >= work_.size()) {
      return;
    }
    if (const NodeActor* node = lookup(nodes_, work_[slot].node)) {
      prefetch_actor<Node>(*node);
    }
    for (const NodeObservation& seen : work_[slot].observations) {
      prefetch(seen.sample->cards.data(), seen.sample->cards.size() * sizeof(CardSample));
    }
  }

  void reply_if_complete() {
    if (!reports_.complete()) {
      return;
    }
    std::vector<NodeReport> reports = reports_.take();
    NodeReports news;
    for (std::size_t slot = 0; slot < reports.size(); ++slot) {
      if (const NodeWork& work = work_[slot]; work.removed) {
        nodes_.erase(work.node);
      } else {
        cluster_.absorb(work.node, reports[slot]);
        if (reports[slot].has_readings()) {
          news.emplace_back(work.node, std::move(reports[slot]));
        }
      }
    }
    ClusterReply reply = cluster_.end_update();
    reply.reports = std::move(news);
    post(fleet_, std::move(reply), slot_);
  }

  void load(const LoadImage& load) {
    for (auto& [id, image] : load.image->nodes) {
      post(nodes_[id] = spawn_node(system(), desk(), this), std::move(image), 0);
    }
    post(fleet_, cluster_.load(load), slot_);
  }

  void begin_view() {
    viewing_ = sorted_keys(nodes_);
    views_.start(viewing_.size(), [this](std::size_t slot) { ask_for_view(slot); });
    show_if_complete();
  }

  void ask_for_view(std::size_t slot) { post(nodes_.at(viewing_[slot]), ViewState{}, slot); }

  void show_if_complete() {
    if (!views_.complete()) {
      return;
    }
    ClusterParts<Viewed> view = cluster_.view();
    auto id = viewing_.begin();
    for (NodeParts<Viewed>& node : views_.take()) {
      view.nodes.emplace(*id++, std::move(node));
    }
    post(fleet_, ClusterReply{.view = std::move(view)}, slot_);
  }

  FleetActor fleet_;
  Cluster cluster_;
  absl::flat_hash_map<NodeId, NodeActor> nodes_;

  // Of the request in progress.
  std::size_t slot_ = 0;
  std::shared_ptr<const Policy> policy_;
  std::vector<NodeWork> work_;
  Gather<NodeReport> reports_;
  std::vector<NodeId> viewing_;
  Gather<NodeParts<Viewed>> views_;
};

}  // namespace

ClusterActor spawn_cluster(caf::actor_system& system, Desk* desk, FleetActor fleet,
                           std::string name) {
  return system.spawn<ClusterShell>(desk, std::move(fleet), std::move(name));
}

}  // namespace weir::actors
