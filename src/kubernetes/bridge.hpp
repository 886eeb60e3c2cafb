// The connector's logic for one cluster. Objects, answers and committed ticks go in; events and
// calls come out. It does no I/O and reads no clock.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kubernetes/declarations.hpp"
#include "kubernetes/steward.hpp"

namespace weir::kubernetes {

/// It works in passes over what has changed. A pass begins only when the events of the last are
/// committed, so it always sees the engine's answer to all that it has said.
class Bridge {
 public:
  Bridge(KubernetesCluster settings, Books books, Policy policy, std::uint64_t epoch)
      : scene_(std::move(settings), std::move(books), std::move(policy)),
        usher_(scene_, gangs_, epoch) {}

  void set_time(Now now) { scene_.now = now; }
  Store& store() { return scene_.store; }
  Outbox& outbox() { return scene_.outbox; }
  void answer(std::uint64_t id, const Reply& reply) { scene_.errands.answer(id, reply); }

  // Of committed ticks.
  void set_policy(Policy policy);
  void follow(const std::vector<Effect>& effects);
  /// By the event's number.
  void refuse(std::int64_t event, const Reject& reject);
  /// As the policy in force has judged them.
  void set_verdicts(std::vector<Declaration> verdicts);

  /// With a store that is not `current`, it only keeps commands from timing out.
  void work(bool current);
  /// Where they have changed. The policy must have them before the events of the same pass.
  std::optional<std::vector<Declaration>> take_declarations() {
    return std::exchange(declarations_, std::nullopt);
  }
  /// The steady time at which there is work if nothing else happens.
  [[nodiscard]] Duration next_wake(bool current);

 private:
  Names take_nodes();
  void pass();
  /// Adds the rest of each gang that is concerned.
  void widen(Dirt& dirt, const std::set<JobKey>& jobs) const;

  Scene scene_;
  Gangs gangs_{scene_};
  Usher usher_;
  Binder binder_{scene_, gangs_};
  Steward steward_{scene_, gangs_, usher_, binder_};
  Names returning_nodes_;
  bool begun_ = false;
  std::optional<std::vector<Declaration>> declarations_;
  std::vector<Declaration> verdicts_;
  bool usage_changed_ = false;
  Duration next_plea_{};
  Duration next_report_{};
};

}  // namespace weir::kubernetes
