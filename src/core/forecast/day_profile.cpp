#include "core/forecast/day_profile.hpp"

#include <algorithm>
#include "core/model/portable_math.hpp"

namespace weir {
namespace {

constexpr std::int64_t quarters_a_day = 96;
constexpr std::int64_t quarters_a_week = 7 * quarters_a_day;
constexpr double weekday_weight = 0.2;

std::int64_t quarters_between(WallTime from, WallTime to) {
  using std::chrono::floor;
  return (floor<DayProfile::Quarters>(to) - floor<DayProfile::Quarters>(from)).count();
}

}  // namespace

void DayProfile::observe(WallTime at, double value) {
  if (values_.empty()) {
    values_.push_back(value);
  } else if (at < at_) {
    return;
  } else {
    const std::int64_t passed = std::min(quarters_between(at_, at), quarters_a_week);
    values_.resize(values_.size() + static_cast<std::size_t>(passed), latest());
    values_.erase(values_.begin(),
                  values_.end() - std::min(std::ssize(values_), quarters_a_week + 1));
    values_.back() = value;
  }
  at_ = at;
}

double DayProfile::usual(std::int64_t ahead) const {
  const std::int64_t last = std::ssize(values_) - 1;
  const auto value_at = [&](std::int64_t index) {
    return values_[static_cast<std::size_t>(index)];
  };
  double sum = 0;
  double days = 0;
  for (std::int64_t index = last + (ahead % quarters_a_day) - quarters_a_day; index >= 0;
       index -= quarters_a_day) {
    sum += value_at(index);
    ++days;
  }
  const double mean = sum / days;
  return last < quarters_a_week
             ? mean
             : mean + (weekday_weight * (value_at(ahead % quarters_a_week) - mean));
}

std::vector<double> DayProfile::expected(WallTime now, std::size_t quarters) const {
  std::vector<double> course(quarters, latest());
  std::int64_t ahead = std::max<std::int64_t>(quarters_between(at_, now), 0);
  if (std::ssize(values_) <= quarters_a_day || ahead > quarters_a_day) {
    return course;
  }
  const double departure = latest() - usual(0);
  for (double& value : course) {
    value =
        usual(ahead) + (departure * portable::exp(-static_cast<double>(ahead) / quarters_a_day));
    ++ahead;
  }
  return course;
}

}  // namespace weir
