// The interface behind which the choice of victims plugs in, and the choices that there are.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/sharing/rights.hpp"

namespace weir {

/// Tasks of one job that go together: one task, or all of a gang.
struct Victim {
  const JobSpec* job = nullptr;  // As it was placed.
  std::int64_t tasks = 1;
  /// None for a task that is not evicted: it is being released already, or is waited for.
  std::optional<Ground> ground;
  bool last = false;       // The job is left with no task.
  bool passes_on = false;  // It would then evict a job of its own pool in turn.
  Duration runtime{};      // Of its youngest task.
  EngineTime gone;         // When it can be evicted, or is expected to end.
};

/// Compared from the first to the last; lower is better.
using Cost = std::array<double, 5>;

class VictimChoice {
 public:
  virtual ~VictimChoice() = default;

  /// One more victim must never lower the cost.
  [[nodiscard]] virtual Cost cost(std::span<const Victim> victims) const = 0;
};

/// `name` is one of `victim_policies`.
std::unique_ptr<const VictimChoice> make_victim_choice(std::string_view name);

/// For a hold that evicts nobody: the tasks that are expected to be gone first.
std::unique_ptr<const VictimChoice> make_soonest_choice();

}  // namespace weir
