#include "core/forecast/tracker.hpp"

#include <algorithm>
#include <ranges>

namespace weir {
namespace {

/// A jump that has come only once or twice is not provided for.
constexpr std::size_t surge_rank = 3;
constexpr std::chrono::days surge_memory{3};

WallTime minute_of(WallTime time) {
  return std::chrono::floor<std::chrono::minutes>(time);
}

}  // namespace

void Tracker::observe(WallTime at, double value) {
  if (started_ && at < at_) {
    return;
  }
  const bool same_minute = started_ && minute_of(at) == minute_of(at_);
  if (started_ && !same_minute) {
    close_minute();
  }
  started_ = true;
  at_ = at;
  latest_ = value;
  peak_ = same_minute ? std::max(peak_, value) : value;
}

void Tracker::close_minute() {
  const WallTime start = minute_of(at_);
  if (!past_.empty()) {
    note_rise({start, peak_ - past_.back().peak});
  }
  forecaster_.observe(start, peak_);
  if (!informed_ && forecaster_.informed()) {
    informed_ = start;
  }
  std::erase_if(past_,
                [&](const Minute& old) { return old.start <= start - std::chrono::hours{2}; });
  past_.push_back({start, peak_, forecaster_.forecast()});
}

void Tracker::note_rise(Rise rise) {
  const auto day_of = [](const Rise& one) { return std::chrono::floor<std::chrono::days>(one.at); };
  rises_.insert(std::ranges::upper_bound(rises_, rise.size, std::greater{}, &Rise::size), rise);
  std::size_t today = 0;
  std::vector<Rise> kept;
  for (const Rise& known : rises_) {
    today += day_of(known) == day_of(rise) ? 1 : 0;
    if (day_of(known) == day_of(rise) ? today <= surge_rank : known.at > rise.at - surge_memory) {
      kept.push_back(known);
    }
  }
  rises_ = std::move(kept);
}

double Tracker::peak(Duration span) const {
  double highest = peak_;
  for (const Minute& minute : past_ | std::views::reverse) {
    if (minute.start < minute_of(at_) - span) {
      break;
    }
    highest = std::max(highest, minute.peak);
  }
  return highest;
}

double Tracker::ahead() const {
  double highest = 0;
  for (const Minute& minute : past_ | std::views::reverse) {
    if (minute.start < minute_of(at_) - horizon ||
        minute.start < informed_.value_or(WallTime::max())) {
      break;
    }
    highest = std::max(highest, minute.forecast.upper);
  }
  return highest;
}

double Tracker::surge() const {
  return rises_.size() < surge_rank ? 0 : std::max(rises_[surge_rank - 1].size, 0.0);
}

}  // namespace weir
