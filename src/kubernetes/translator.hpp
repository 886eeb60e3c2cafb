// Makes the submits of pods. Those of one template share a translation.
#pragma once

#include <map>
#include <string>
#include <vector>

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

  // These throw Unusable.
  /// For pods of one shape. The job has the labels that they have in common.
  Event submit(const std::vector<const Pod*>& pods, JobKey key);
  /// For a pod that is bound to the node. Its room is counted, whatever else is wrong with it.
  Event adoption(const Pod& pod, const NodeSpec& node, const Policy& policy, JobKey key);

 private:
  const Translation& bare(const Pod& pod);
  void add_held_devices(const Pod& pod, const NodeSpec& node, JobSpec& job) const;

  const Store& store_;
  std::string cluster_;
  // By likeness.
  std::map<std::string, Translation> whole_;
  std::map<std::string, Translation> bare_;
  std::map<std::string, Translation> with_claims_;  // By uid, and only for one pass.
};

}  // namespace weir::kubernetes
