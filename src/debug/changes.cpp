#include "debug/changes.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "debug/wording.hpp"

namespace weir::debug {
namespace {

/// Decisions that are nearer in time than this came together.
constexpr Duration same_time = std::chrono::seconds{1};

Changes::Verdict verdict_on(const Changes::Change& change) {
  using Verdict = Changes::Verdict;
  if (!change.recorded || !change.what_if) {
    return change.recorded ? Verdict::gone : Verdict::added;
  }
  if (change.recorded->where != change.what_if->where) {
    return Verdict::elsewhere;
  }
  const Duration shift = change.what_if->time - change.recorded->time;
  if (std::chrono::abs(shift) < same_time) {
    return Verdict::same;
  }
  return shift < Duration{} ? Verdict::earlier : Verdict::later;
}

}  // namespace

void Changes::note(Side side, TickStamp tick, const std::vector<Decision>& decisions) {
  for (const Decision& decision : decisions) {
    const JobKey* job = job_of(decision);
    if (job == nullptr || decision.id.tick != tick.tick || (job_ && !job_->matches(*job))) {
      continue;
    }
    const auto add = [&](Kind kind, std::int32_t task, std::string where) {
      pair_up(side, {*job, task, kind},
              {decision.id, tick.time, std::move(where), message_of(decision)});
    };
    if (const auto* place = std::get_if<Place>(&decision.payload)) {
      add(Kind::place, place->attempt.task, place_text(place->placement));
    } else if (const auto* release = std::get_if<Release>(&decision.payload)) {
      add(Kind::release, release->attempt.task, release->node);
    } else if (const auto* migrate = std::get_if<Migrate>(&decision.payload);
               migrate != nullptr &&
               (migrate->step == Step::precopy || migrate->step == Step::abort)) {
      add(migrate->step == Step::abort ? Kind::abort : Kind::migration, migrate->move->source.task,
          place_text(migrate->move->to));
    } else if (const auto* status = std::get_if<Status>(&decision.payload);
               status != nullptr && status->status.state == JobState::dropped) {
      add(Kind::drop, 0, {});
    }
  }
}

void Changes::note(const RefusedEvent& refused) {
  if ((!job_ || job_->matches(refused.job)) && ++refusals_ == 1) {
    first_refusal_ = refused;
  }
}

void Changes::pair_up(Side side, const Key& key, Brief brief) {
  const auto entry = unpaired_.try_emplace(key, Unpaired{side}).first;
  std::list<Brief>& briefs = entry->second.briefs;
  if (entry->second.side == side) {
    briefs.push_back(std::move(brief));
    return;
  }
  judge(key, side, std::move(brief), std::move(briefs.front()));
  briefs.pop_front();
  if (briefs.empty()) {
    unpaired_.erase(entry);
  }
}

void Changes::judge(const Key& key, Side side, Brief brief, std::optional<Brief> other) {
  const WallTime first = other ? std::min(brief.time, other->time) : brief.time;
  const auto& [job, task, kind] = key;
  Change change{job, task, kind, {}, std::move(brief), std::move(other)};
  if (side == Side::what_if) {
    change.recorded.swap(change.what_if);
  }
  change.verdict = verdict_on(change);
  ++counts_.at(static_cast<std::size_t>(kind)).at(static_cast<std::size_t>(change.verdict));
  if (change.verdict != Verdict::same) {
    listed_.emplace(first, std::move(change));
  }
  if (listed_.size() > most_listed) {
    listed_.erase(std::prev(listed_.end()));
  }
}

void Changes::close(const Span& span) {
  span_ = span;
  for (auto& [key, left] : std::exchange(unpaired_, {})) {
    for (Brief& brief : left.briefs) {
      judge(key, left.side, std::move(brief), std::nullopt);
    }
  }
}

std::int64_t Changes::changed() const {
  std::int64_t sum = 0;
  for (const auto& row : counts_) {
    sum += std::reduce(std::next(row.begin()), row.end());
  }
  return sum;
}

}  // namespace weir::debug
