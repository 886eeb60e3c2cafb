// Makes the submits of pods. Those of one template share a translation.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/cluster/ledger.hpp"
#include "core/model/policy.hpp"
#include "kubernetes/job.hpp"
#include "kubernetes/ticket.hpp"

namespace weir::kubernetes {

class Translator {
 public:
  Translator(const Store& store, std::string cluster)
      : store_(store), cluster_(std::move(cluster)) {}

  /// Results hold until then.
  void begin_pass(bool namespaces_changed);
  const Translation& of(const Pod& pod);

  /// Whether the booking has the pod's devices, and keeps away those whom the pod does now.
  bool is_booked_as(const Pod& pod, const NodeSpec& node, const Booking& booking);

  // These throw Unusable.
  /// For pods that differ only in the labels that number them, which the job goes without.
  Event submit(const std::vector<const Pod*>& pods, JobKey key, bool may_preempt);
  /// For a pod that is bound to the node. Its room is counted, whatever else is wrong with it.
  Event adoption(const Pod& pod, const NodeSpec& node, const Policy& policy, JobKey key);

 private:
  const Translation& bare(const Pod& pod);
  const Translation& as_bound(const Pod& pod);
  [[nodiscard]] std::vector<const Device*> held_devices(const Pod& pod, const NodeSpec& node) const;

  const Store& store_;
  std::string cluster_;
  // By likeness.
  std::map<std::string, Translation> whole_;
  std::map<std::string, Translation> bare_;
  std::map<std::string, Translation> with_claims_;  // By uid, and only for one pass.
};

}  // namespace weir::kubernetes
