// The part of the steward that carries out a migration: the pod is evicted, and its controller's
// next one is bound at the target.
#include <fmt/format.h>

#include <algorithm>

#include "kubernetes/steward.hpp"

namespace weir::kubernetes {
namespace {

/// From when the old pod has gone. The target is given up after that.
constexpr Duration replacement_patience = std::chrono::minutes{1};

}  // namespace

/// The old pod needs a booking of its own once the source's has gone, as with its node.
void Steward::look_after_leaving(const Duty& duty) {
  const auto covers = [&](const auto& entry) {
    return scene_.is_on(*duty.leaving, entry.second.node);
  };
  if (duty.leaving != nullptr && std::ranges::none_of(duty.job.ledger.attempts(), covers)) {
    usher_.receive(*duty.leaving);
  }
}

void Steward::tend_move(const Duty& duty, AttemptId target) {
  const Attempt& attempt = duty.attempt(target);
  if (attempt.step != Step::cutover) {
    prepare_move(duty, target);
  } else if (duty.job.ticket.move != to_text(attempt.move->id)) {
    make_way(duty, target);
  } else {
    bind_replacement(duty, target);
  }
}

/// There is no state to copy, so the steps before the cutover only ask whether it may be done.
void Steward::prepare_move(const Duty& duty, AttemptId target) {
  const Attempt& attempt = duty.attempt(target);
  const DecisionId command = duty.job.commands.at(target);
  if (duty.pod == nullptr || scene_.errands.is_leaving(*duty.pod)) {
    ack(duty, target, "the pod is going anyway");
  } else if (attempt.move->from.node == attempt.node && duty.pod->device_claims.empty()) {
    ack(duty, target, "the kubelet chooses the cards within a node");
  } else if (std::string refusal = scene_.errands.refusal(duty.uid(), command); !refusal.empty()) {
    ack(duty, target, "the pod may not be evicted: " + refusal);
  } else if (attempt.step != Step::precopy || scene_.errands.probe(*duty.pod, command)) {
    ack(duty, target);
  }
}

void Steward::make_way(const Duty& duty, AttemptId target) {
  const Move& move = *duty.attempt(target).move;
  const DecisionId command = duty.job.commands.at(target);
  if (duty.pod != nullptr && !scene_.errands.is_leaving(*duty.pod)) {
    if (std::string refusal = scene_.errands.refusal(duty.uid(), command); !refusal.empty()) {
      ack(duty, target, "the pod may not be evicted: " + refusal);
    } else {
      scene_.errands.evict(
          *duty.pod, command, std::nullopt,
          fmt::format("migration {} restarts it on node {}", to_text(move.id), move.to.node));
    }
    return;
  }
  // A pod that is stuck in its deletion counts as gone, or it would hold the target for ever.
  const bool lingers =
      duty.pod != nullptr && scene_.now.wall < duty.pod->deletion.value_or(WallTime::max());
  const Duration since = lingers
                             ? scene_.now.steady
                             : vacant_since_.try_emplace(command, scene_.now.steady).first->second;
  if (scene_.now.steady < since + replacement_patience) {
    usher_.await_replacement(duty.job.spec().key, move.id);
  } else {
    finish(duty);
  }
}

void Steward::bind_replacement(const Duty& duty, AttemptId target) {
  if (duty.pod == nullptr) {
    finish(duty);
    return;
  }
  if (scene_.is_on(*duty.pod, duty.attempt(target).node)) {
    ack(duty, target);
  } else if (scene_.is_bound(*duty.pod)) {
    usher_.receive(*duty.pod);
    finish(duty);
  } else if (!is_outdated(duty)) {
    binder_.request(*duty.pod, booking_of(duty, target), duty.job.commands.at(target),
                    "Migration assigned");
  } else if (!scene_.errands.in_doubt(duty.uid())) {
    finish(duty);
  }
}

}  // namespace weir::kubernetes
