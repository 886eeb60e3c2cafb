#include "core/sharing/victims.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

namespace weir {
namespace {

/// What evicting some victims comes to.
struct Harm {
  double own_pool = 0;  // 1 if any is of the waiting job's own pool.
  double jobs_ended = 0;
  double top_priority = std::numeric_limits<double>::lowest();
  double lost_work = 0;  // Seconds of running, for each card or, with none, each task.
  double tasks = 0;
};

Harm harm_of(std::span<const Victim> victims) {
  Harm harm;
  for (const Victim& victim : victims) {
    if (!victim.ground) {
      continue;
    }
    double cards = 0;
    for (const Milli share : victim.job->demand.resources.accelerators) {
      cards += share.real() / whole_card.real();
    }
    const auto tasks = static_cast<double>(victim.tasks);
    harm.own_pool = victim.ground == Ground::priority ? 1 : harm.own_pool;
    harm.jobs_ended += victim.last || victim.passes_on ? 1 : 0;
    harm.top_priority = std::max<double>(harm.top_priority, victim.job->priority);
    harm.lost_work +=
        tasks * (cards > 0 ? cards : 1) * std::chrono::duration<double>(victim.runtime).count();
    harm.tasks += tasks;
  }
  return harm;
}

/// Shrinks jobs before it ends any, and then spares the higher priorities and the longer runs.
class Cheapest final : public VictimChoice {
 public:
  [[nodiscard]] Cost cost(std::span<const Victim> victims) const override {
    const Harm harm = harm_of(victims);
    return {harm.own_pool, std::min(harm.jobs_ended, 1.0), harm.top_priority, harm.lost_work,
            harm.tasks};
  }
};

/// Ends a job of a lower priority before it shrinks one of a higher.
class LowestPriority final : public VictimChoice {
 public:
  [[nodiscard]] Cost cost(std::span<const Victim> victims) const override {
    const Harm harm = harm_of(victims);
    return {harm.own_pool, harm.top_priority, harm.jobs_ended, harm.lost_work, harm.tasks};
  }
};

class Soonest final : public VictimChoice {
 public:
  [[nodiscard]] Cost cost(std::span<const Victim> victims) const override {
    EngineTime gone;
    for (const Victim& victim : victims) {
      gone = std::max(gone, victim.gone);
    }
    return {static_cast<double>(gone.time_since_epoch().count()),
            static_cast<double>(victims.size())};
  }
};

}  // namespace

std::unique_ptr<const VictimChoice> make_victim_choice(std::string_view name) {
  if (name == "lowest-priority") {
    return std::make_unique<LowestPriority>();
  }
  return std::make_unique<Cheapest>();
}

std::unique_ptr<const VictimChoice> make_soonest_choice() {
  return std::make_unique<Soonest>();
}

}  // namespace weir
