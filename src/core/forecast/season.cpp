#include "core/forecast/season.hpp"

#include <algorithm>
#include <cmath>

namespace weir::forecasting {
namespace {

/// A mean that is this many median changes from a new value starts again from it. So a huge spike
/// is gone at the next visit, where averaging would take hundreds.
constexpr double unrelated_changes = 1000;
constexpr double offset_rate = 0.1;
constexpr int most_visits = 100;

/// Slots are centred on round times, so that the jitter of a timer does not change the slot.
std::int64_t slot_at(const Cycle& cycle, WallTime at) {
  const Duration shifted = at.time_since_epoch() + (cycle.slot / 2);
  return (shifted / cycle.slot) - (shifted % cycle.slot < Duration::zero() ? 1 : 0);
}

std::size_t place_in(const Cycle& cycle, std::int64_t slot) {
  const std::int64_t rest = slot % cycle.slots;
  return static_cast<std::size_t>(rest < 0 ? rest + cycle.slots : rest);
}

/// A series that is mostly flat has no median change, so the mean's own size stands in.
bool unrelated(double value, double mean, double scale) {
  return std::abs(value - mean) > (scale > 0 ? unrelated_changes * scale : std::abs(mean) / 2);
}

}  // namespace

void Season::observe(const Cycle& cycle, WallTime at, double value, double scale, bool overdue) {
  const std::int64_t slot = slot_at(cycle, at);
  if (slot != slot_ && readings_ > 0) {
    const double mean = sum_ / readings_;
    const std::int64_t passed = slot - slot_;
    const std::int64_t known = overdue || passed > cycle.slots ? 1 : passed;
    for (std::int64_t step = 0; step < known; ++step) {
      const double part = static_cast<double>(step) / static_cast<double>(passed);
      visit(cycle, slot_ + step, mean + (part * (value - mean)), scale);
    }
    sum_ = 0;
    readings_ = 0;
  }
  slot_ = slot;
  sum_ += value;
  readings_ += 1;
  if (const auto now = usual(cycle, slot)) {
    const double above = value - *now;
    const bool restart = overdue || unrelated(above, offset_, scale);
    offset_ = restart ? above : offset_ + (offset_rate * (above - offset_));
  }
}

SeasonalHint Season::hint(const Cycle& cycle, WallTime then, double value) const {
  const std::int64_t slot = slot_at(cycle, then);
  const auto now = usual(cycle, slot_);
  const auto later = usual(cycle, slot);
  if (!now || !later) {
    return {};
  }
  return {.change = *later - *now,
          .to_usual = *later + offset_ - value,
          .next_change = usual(cycle, slot + 1).value_or(*later) - *later,
          .repeated = visits_[place_in(cycle, slot_)] > 1 && visits_[place_in(cycle, slot)] > 1};
}

void Season::visit(const Cycle& cycle, std::int64_t slot, double value, double scale) {
  means_.resize(static_cast<std::size_t>(cycle.slots));
  visits_.resize(means_.size());
  double& mean = means_[place_in(cycle, slot)];
  std::uint8_t& visits = visits_[place_in(cycle, slot)];
  if (visits == 0 || unrelated(value, mean, scale)) {
    mean = value;
    visits = 1;
    return;
  }
  visits = static_cast<std::uint8_t>(std::min(visits + 1, most_visits));
  mean += std::max(cycle.rate, 1.0 / visits) * (value - mean);
}

std::optional<double> Season::usual(const Cycle& cycle, std::int64_t slot) const {
  const std::size_t place = place_in(cycle, slot);
  if (place >= std::min(means_.size(), visits_.size()) || visits_[place] == 0) {
    return std::nullopt;
  }
  return means_[place];
}

}  // namespace weir::forecasting
