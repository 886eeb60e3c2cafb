// The node actor: it owns one node's estimates, and its card actors.
#include "actors/shell.hpp"

namespace weir::actors {
namespace {

class NodeShell final : public Shell<NodeActor> {
 public:
  NodeShell(caf::actor_config& config, Desk* desk, ClusterActor cluster)
      : Shell(config, desk, "node"), cluster_(std::move(cluster)) {}

  void on_exit() override { cards_.clear(); }

 protected:
  behavior_type make_behavior() override {
    return {
        [this](Letter<UnderPolicy<NodeWork>>& letter) {
          slot_ = letter.slot;
          policy_ = std::move(letter.body.policy);
          const NodeWork& work = letter.body.work;
          if (work.removed) {
            post(cluster_, NodeReport{}, slot_);
            quit();
            return;
          }
          for (const auto& spec : work.descriptions) {
            describe(spec);
          }
          prefetch(cards_.data(), cards_.size() * sizeof(CardActor));
          woken_ = node_.observe(work.observations, policy_->channel);
          for (const CardWork& woken : woken_) {
            prefetch_actor<Card>(cards_[woken.card]);
          }
          reports_.start(woken_.size(), [this](std::size_t slot) { wake(slot); });
          report_if_complete();
        },
        [this](Letter<CardReport>& letter) {
          reports_.receive(letter, [this](std::size_t slot) { wake(slot); });
          report_if_complete();
        },
        [this](Letter<NodeImage>& letter) {
          node_ = std::move(letter.body.node);
          for (Card& card : letter.body.cards) {
            cards_.push_back(spawn_card(system(), desk(), this, std::move(card)));
          }
        },
        [this](Letter<ViewState>& letter) {
          slot_ = letter.slot;
          views_.start(cards_.size(), [this](std::size_t slot) { ask_for_view(slot); });
          show_if_complete();
        },
        [this](Letter<Viewed<Card>>& letter) {
          views_.receive(letter, [this](std::size_t slot) { ask_for_view(slot); });
          show_if_complete();
        },
    };
  }

 private:
  void describe(const std::shared_ptr<const NodeSpec>& spec) {
    std::vector<CardActor> cards;
    for (const auto& origin : node_.describe(spec)) {
      cards.push_back(origin ? cards_[*origin] : spawn_card(system(), desk(), this));
    }
    cards_ = std::move(cards);
  }

  void wake(std::size_t slot) {
    const std::size_t card = woken_[slot].card;
    post(cards_[card], UnderPolicy<CardWork>{{card, std::move(woken_[slot].observations)}, policy_},
         slot);
  }

  void report_if_complete() {
    if (!reports_.complete()) {
      return;
    }
    const std::vector<CardReport> reports = reports_.take();
    for (std::size_t slot = 0; slot < reports.size(); ++slot) {
      node_.absorb(woken_[slot].card, reports[slot]);
    }
    woken_ = std::vector<CardWork>{};  // The next node gets this memory while it is in the cache.
    post(cluster_, node_.take_report(), slot_);
  }

  void ask_for_view(std::size_t card) { post(cards_[card], ViewState{}, card); }

  void show_if_complete() {
    if (views_.complete()) {
      post(cluster_, NodeParts<Viewed>{&node_, views_.take()}, slot_);
    }
  }

  ClusterActor cluster_;
  Node node_;
  std::vector<CardActor> cards_;

  // Of the request in progress.
  std::size_t slot_ = 0;
  std::shared_ptr<const Policy> policy_;
  std::vector<CardWork> woken_;
  Gather<CardReport> reports_;
  Gather<Viewed<Card>> views_;
};

}  // namespace

NodeActor spawn_node(caf::actor_system& system, Desk* desk, ClusterActor cluster) {
  return system.spawn<NodeShell, caf::lazy_init>(desk, std::move(cluster));
}

}  // namespace weir::actors
