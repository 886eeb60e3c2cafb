// The card actor: it owns one card's estimates, and is woken only when they may change.
#include "actors/shell.hpp"

namespace weir::actors {
namespace {

class CardShell final : public Shell<CardActor> {
 public:
  CardShell(caf::actor_config& config, Desk* desk, NodeActor node, Card card)
      : Shell(config, desk, "card"), node_(std::move(node)), card_(std::move(card)) {}

 protected:
  behavior_type make_behavior() override {
    return {[this](Letter<UnderPolicy<CardWork>>& letter) {
              const auto& [work, policy] = letter.body;
              post(node_, card_.observe(work.observations, policy->channel), letter.slot);
            },
            [this](Letter<ViewState>& letter) { post(node_, &std::as_const(card_), letter.slot); }};
  }

 private:
  NodeActor node_;
  Card card_;
};

}  // namespace

CardActor spawn_card(caf::actor_system& system, Desk* desk, NodeActor node, Card card) {
  return system.spawn<CardShell, caf::lazy_init>(desk, std::move(node), std::move(card));
}

}  // namespace weir::actors
