#include "kubernetes/binder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/placement/matching.hpp"
#include "kubernetes/claims.hpp"

namespace weir::kubernetes {

void Binder::request(const Pod& pod, const Booking& booking, DecisionId command, const char* how) {
  if (!pod.gang.empty() && !gangs_.census(pod.gang).may_bind()) {
    scene_.errands.tell(
        pod, fmt::format("it has a place, and waits until all the {} pods of gang {} have one",
                         gangs_.census(pod.gang).size, pod.gang));
    return;
  }
  const std::size_t unit = pod.gang.empty()
                               ? units_.size()
                               : unit_of_gang_.try_emplace(pod.gang, units_.size()).first->second;
  units_.resize(std::max(units_.size(), unit + 1));
  units_[unit].push_back({&pod, &booking, command, how});
}

bool Binder::vet(Wanted& wanted, const Names& crowded) {
  const Pod& pod = *wanted.pod;
  const NodeSpec* node = scene_.registrar.find_named(wanted.booking->placement.node);
  const Demand& demand = wanted.booking->job->demand;
  try {
    if (node == nullptr) {
      throw Unusable{"it is no node of the Kubernetes cluster"};
    }
    wanted.node = node->labels.at(node_label);
    if (scene_.registrar.is_changing(wanted.node) || crowded.contains(wanted.node)) {
      scene_.store.dirt().pods.insert(pod.uid);
      return false;
    }
    if (const Taint* taint = barring_taint(demand, node->taints)) {
      throw Unusable{"it now has the taint " + to_text(*taint)};
    }
    if (!labels_match(demand, node->labels)) {
      throw Unusable{"its labels have changed"};
    }
    if (std::string refusal = scene_.errands.refusal(pod.uid, wanted.command); !refusal.empty()) {
      throw Unusable{"the API answered with " + refusal};
    }
    wanted.claim_call =
        next_claim_call(pod, scene_.store, wanted.node, wanted.booking->placement.cards);
    return true;
  } catch (const Unusable& fault) {
    if (!scene_.errands.in_doubt(pod.uid)) {
      scene_.outbox.send(Stage::answer, {.payload = Ack{wanted.command, fault.what()}});
    }
    return false;
  }
}

void Binder::bind(const Wanted& wanted) {
  const Booking& booking = *wanted.booking;
  const JobKey& job = booking.job->key;
  scene_.errands.bind(
      *wanted.pod, wanted.command, wanted.node,
      fmt::format("{} {} to {}, by decision {} for run {} of job {}", wanted.how, wanted.pod->key(),
                  wanted.node, to_text(wanted.command), job.run, job.name));
}

void Binder::bind_all(const Names& crowded) {
  unit_of_gang_.clear();
  for (std::vector<Wanted>& unit : std::exchange(units_, {})) {
    bool sound = true;
    for (Wanted& wanted : unit) {
      sound &= vet(wanted, crowded);
    }
    const bool claimed =
        std::ranges::none_of(unit, [](const Wanted& one) { return one.claim_call.has_value(); });
    for (Wanted& wanted : unit) {
      if (sound && claimed) {
        bind(wanted);
      } else if (sound && wanted.claim_call) {
        scene_.errands.change_claim(wanted.pod->uid, wanted.command, *std::move(wanted.claim_call));
      }
    }
  }
}

}  // namespace weir::kubernetes
