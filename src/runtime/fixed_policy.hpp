// A policy that never changes, for a run that has no file to watch.
#pragma once

#include <memory>
#include <utility>

#include "runtime/ports.hpp"

namespace weir {

class FixedPolicy final : public PolicySource {
 public:
  explicit FixedPolicy(Policy policy)
      : wanted_(std::make_shared<const Wanted>(Wanted{.policy = std::move(policy)})) {}

  std::shared_ptr<const Wanted> wanted() override { return wanted_; }

 private:
  std::shared_ptr<const Wanted> wanted_;
};

}  // namespace weir
