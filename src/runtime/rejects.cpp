#include "runtime/rejects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace weir {
namespace {

constexpr Duration time_per_reject =
    Duration{std::chrono::seconds{1}} / RejectAllowance::rejects_per_second;

}  // namespace

void Rejects::add(std::uint64_t order, Reject reject) {
  kept_.emplace(order, std::move(reject));
  if (kept_.size() <= budget_) {
    return;
  }
  auto latest = kept_.extract(std::prev(kept_.end()));
  if (summed_ == 0 || latest.key() < first_summed_.order) {
    first_summed_ = {latest.key(), latest.mapped()};
  }
  if (summed_ == 0 || latest.key() > last_summed_.order) {
    last_summed_ = {latest.key(), std::move(latest.mapped())};
  }
  ++summed_;
}

Reject reject_of(RefusedEvent refused, std::string origin) {
  return {.origin = std::move(origin),
          .job = std::move(refused.job),
          .field = std::move(refused.field),
          .message = std::move(refused.message)};
}

std::vector<Decision> Rejects::decisions(std::uint64_t tick, std::uint32_t next_index) const {
  std::vector<Decision> result;
  for (const auto& [order, reject] : kept_) {
    result.push_back({{tick, next_index++}, reject});
  }
  if (summed_ > 0) {
    result.push_back({{tick, next_index}, summary()});
  }
  return result;
}

Reject Rejects::summary() const {
  const Reject& first = first_summed_.reject;
  if (summed_ == 1) {
    return first;
  }
  return {.origin = first.origin,
          .message = fmt::format("{} more records were rejected, from {} to {}; the first: {}{}{}",
                                 summed_, first.origin, last_summed_.reject.origin, first.field,
                                 first.field.empty() ? "" : ": ", first.message)};
}

std::size_t RejectAllowance::available(Duration now) const {
  const Duration owed = std::max(full_at_ - now, Duration{});
  const auto missing = (owed + time_per_reject - Duration{1}) / time_per_reject;
  return rejects_per_tick - static_cast<std::size_t>(missing);
}

void RejectAllowance::spend(Duration now, std::size_t count) {
  const auto spent = static_cast<std::int64_t>(std::min(count, available(now)));
  full_at_ = std::max(full_at_, now) + time_per_reject * spent;
}

Tick without_refused(Tick tick, const std::vector<RefusedEvent>& refused) {
  if (refused.empty()) {
    return tick;
  }
  std::vector<Event> kept;
  auto next_refused = refused.begin();
  for (std::size_t index = 0; index < tick.events.size(); ++index) {
    if (next_refused != refused.end() && next_refused->index == index) {
      ++next_refused;
    } else {
      kept.push_back(std::move(tick.events[index]));
    }
  }
  tick.events = std::move(kept);
  return tick;
}

}  // namespace weir
