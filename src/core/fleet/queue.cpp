#include "core/fleet/queue.hpp"

#include <algorithm>
#include <limits>

#include "core/cluster/lifting.hpp"
#include "core/model/lookup.hpp"
#include "core/rules/conditions.hpp"

namespace weir {

std::size_t Queue::Entry::waiting() const {
  return next_attempts.size() +
         static_cast<std::size_t>(std::max(wants.job->tasks - wants.first_untouched, 0));
}

Rank Queue::Entry::rank(JobId job) const {
  constexpr std::int64_t above_all = std::int64_t{1} << 33;
  return {-std::int64_t{wants.job->priority} - (wants.job->kind == JobKind::daemon ? above_all : 0),
          job};
}

template <typename Edit>
void Queue::edit(Class& kind, Edit change) {
  const auto needs = [&] {
    return kind.blocked ? std::optional{kind.setback.reliefs} : std::nullopt;
  };
  if (!kind.jobs.empty() && !kind.judged) {
    lanes_.erase(kind.leaf, needs(), *kind.jobs.begin());
  }
  if (kind.blocked && kind.setback.full_pool) {
    stopped_by_[*kind.setback.full_pool].erase(&kind);
  }
  change();
  if (!kind.jobs.empty() && !kind.judged) {
    lanes_.insert(kind.leaf, needs(), *kind.jobs.begin());
  }
  if (kind.blocked && kind.setback.full_pool) {
    stopped_by_[*kind.setback.full_pool].insert(&kind);
  }
}

void Queue::open(Class& kind) {
  edit(kind, [&] { kind.blocked = kind.judged = false; });
}

void Queue::set_aside(Class& kind) {
  edit(kind, [&] { kind.blocked = kind.judged = true; });
  kind.plan_due = false;
  judged_.insert(&kind);
}

void Queue::update(JobId job, std::optional<Wants> wants) {
  Entry& entry = entries_[job];
  leave(job, entry);
  if (wants) {
    for (const AttemptId change : std::exchange(wants->changes, {})) {
      entry.homes.erase(change.task);
      if (change.attempt == 0) {
        entry.next_attempts.erase(change.task);
      } else {
        entry.next_attempts[change.task] = change.attempt;
      }
    }
    entry.homes.merge(wants->homes);
    entry.wants = std::move(*wants);
    entry.alone = false;
    join(job, entry);
  }
  if (!wants || entry.waiting() == 0) {
    entries_.erase(job);
  }
}

void Queue::regroup() {
  shapes_.clear();
  judged_.clear();
  stopped_by_.clear();
  priorities_.clear();
  lanes_.clear();
  waiting_jobs_ = 0;
  for (const JobId job : sorted_keys(entries_)) {
    Entry& entry = entries_.at(job);
    entry.kind.reset();
    entry.alone = false;
    join(job, entry);
  }
}

void Queue::reclass(JobId job) {
  if (Entry* entry = lookup(entries_, job)) {
    leave(job, *entry);
    join(job, *entry);
  }
}

void Queue::reopen_job(JobId job) {
  if (waiting(job) > 0) {
    class_of(job).fresh = true;
    open(class_of(job));
  }
}

void Queue::join(JobId job, Entry& entry) {
  const Wants& wants = entry.wants;
  if (wants.gated || entry.waiting() < static_cast<std::size_t>(wants.together)) {
    return;
  }
  const JobSpec& spec = *wants.job;
  const bool alone = entry.alone || wants.held || wants.replacing > 0 || !entry.homes.empty() ||
                     !wants.anchors.empty() || spec.layout != Layout{};
  const Policy& policy = *context_.policy;
  Demand demand = spec.demand;
  demand.conditions = conditions_of(policy, spec, context_.now.wall);
  // Before a window closes, any difference in duration may decide.
  const bool exact =
      demand.conditions.role == LeaseRole::borrower && spec.duration &&
      std::ranges::any_of(policy.leases, [](const Lease& lease) { return !lease.windows.empty(); });
  const auto [shape, added] =
      shapes_.try_emplace({std::move(demand), wants.together, wants.cluster,
                           exact ? -spec.duration->count() - 1 : magnitude_of(spec.duration),
                           alone ? job : 0, spec.preempts});
  if (added) {
    shape->second.number = ++last_shape_;
  }
  const PoolId leaf = pools_.tree().leaf_of(spec.pool);
  Class& kind = shape->second.classes[{leaf, spec.preemptible && pools_.tree().has_pools()}];
  entry.kind = {shape, &kind};
  kind.leaf = leaf;
  ++kind.members;
  ++waiting_jobs_;
  ++priorities_[spec.priority];
  kind.untold.insert(job);
  kind.fresh = true;
  edit(kind, [&] {
    kind.jobs.insert(entry.rank(job));
    kind.blocked = kind.judged = false;  // The job's verdict must have today's numbers.
  });
  kind.plan_due |= kind.jobs.begin()->job == job;
}

void Queue::leave(JobId job, Entry& entry) {
  const auto place = std::exchange(entry.kind, std::nullopt);
  if (!place) {
    return;
  }
  const auto [shape, kind] = *place;
  --kind->members;
  --waiting_jobs_;
  if (--priorities_.at(entry.wants.job->priority) == 0) {
    priorities_.erase(entry.wants.job->priority);
  }
  kind->untold.erase(job);
  edit(*kind, [&, kind = kind] {
    kind->jobs.erase(entry.rank(job));
    kind->blocked &= kind->members > 0;
  });
  if (kind->members == 0) {
    judged_.erase(kind);
    shape->second.classes.erase(
        {kind->leaf, entry.wants.job->preemptible && pools_.tree().has_pools()});
    if (shape->second.classes.empty()) {
      shapes_.erase(shape);
    }
  }
}

void Queue::reopen(Reliefs reliefs) {
  ++round_;
  for (const JobId head : lanes_.needing(reliefs)) {
    open(class_of(head));
  }
  for (Class* kind : judged_) {
    if (kind->blocked && (kind->setback.reliefs & reliefs).any()) {
      open(*kind);
    }
  }
}

void Queue::reopen(PoolId leaf) {
  for (const PoolId pool : pools_.tree().pool(leaf).line) {
    for (const std::set<Class*>* stopped = lookup(stopped_by_, pool);
         stopped != nullptr && !stopped->empty();) {
      open(**stopped->begin());
    }
  }
}

void Queue::forget_setbacks() {
  std::vector<JobId> loners;
  for (auto& [key, shape] : shapes_) {
    for (auto& [lane, kind] : shape.classes) {
      kind.plan_due = kind.fresh = true;
      kind.next_hold = {};
      open(kind);
      if (const JobId head = kind.jobs.begin()->job; entries_.at(head).alone) {
        loners.push_back(head);
      }
    }
  }
  for (const JobId job : loners) {
    Entry& entry = entries_.at(job);
    leave(job, entry);
    entry.alone = false;
    join(job, entry);
  }
}

void Queue::reopen_to_plan(const Test& test) {
  for (auto& [key, shape] : shapes_) {
    for (auto& [lane, kind] : shape.classes) {
      const JobId head = kind.jobs.begin()->job;
      if ((!kind.blocked || kind.setback.for_want_of_room) && test(head, wants(head))) {
        kind.plan_due = true;
        open(kind);
      }
    }
  }
}

std::size_t Queue::waiting(JobId job) const {
  const Entry* entry = lookup(entries_, job);
  return entry != nullptr && entry->kind ? entry->waiting() : 0;
}

std::optional<std::int32_t> Queue::top_priority() const {
  return priorities_.empty() ? std::nullopt : std::optional{priorities_.rbegin()->first};
}

JobId Queue::take() {
  const Rank rank = lanes_.first_open(offered_, turn_);
  Class& kind = class_of(rank.job);
  turn_ = kind.leaf;
  edit(kind, [&] { kind.jobs.erase(rank); });
  return rank.job;
}

Order Queue::order_of(JobId job, std::size_t most_tasks) const {
  const Entry& entry = entries_.at(job);
  const Wants& wants = entry.wants;
  Order order{.job = wants.job,
              .together = wants.together,
              .avoid = wants.avoid,
              .cluster = wants.cluster,
              .anchors = wants.anchors};
  order.most = std::max(most_tasks, static_cast<std::size_t>(wants.together));
  const std::size_t size = std::min(entry.waiting(), order.most + entry.homes.size());
  auto touched = entry.next_attempts.begin();
  for (std::int32_t untouched = wants.first_untouched; order.attempts.size() < size;) {
    if (touched != entry.next_attempts.end()) {
      order.attempts.push_back({touched->first, touched->second});
      ++touched;
    } else {
      order.attempts.push_back({untouched++, 1});
    }
    if (!entry.homes.empty()) {
      const std::string* home = lookup(entry.homes, order.attempts.back().task);
      order.homes.push_back(home != nullptr ? *home : "");
    }
  }
  return order;
}

void Queue::put_back(JobId job) {
  Class& kind = class_of(job);
  edit(kind, [&] { kind.jobs.insert(entries_.at(job).rank(job)); });
}

void Queue::put_back(JobId job, std::span<const AttemptId> placed, const std::string& cluster,
                     EngineTime now) {
  Entry& entry = entries_.at(job);
  leave(job, entry);
  turn_.reset();
  for (const AttemptId attempt : placed) {
    entry.homes.erase(attempt.task);
    entry.wants.first_untouched += entry.next_attempts.erase(attempt.task) > 0 ? 0 : 1;
  }
  entry.wants.together = 1;
  entry.wants.cluster = keeps_to_one_cluster(*entry.wants.job) ? cluster : entry.wants.job->cluster;
  entry.wants.anchors.clear();
  entry.wants.drop.reset();
  entry.wants.since = now;
  join(job, entry);
  if (entry.waiting() == 0) {
    entries_.erase(job);
  }
}

void Queue::put_back(JobId job, Setback setback) {
  Entry& entry = entries_.at(job);
  if (setback.personal && !std::exchange(entry.alone, true)) {
    leave(job, entry);
    join(job, entry);
  }
  const auto [shape, kind] = entry.kind.value();
  if (kind->judged) {
    setback.verdict = kind->setback.verdict;
  }
  edit(*kind, [&, kind = kind] {
    kind->jobs.insert(entry.rank(job));
    kind->setback = std::move(setback);
  });
  set_aside(*kind);
  kind->fresh = false;
  if (Shape& missed = shape->second; !kind->setback.full_pool) {
    missed.misses = std::exchange(missed.missed_in, round_) == round_ ? missed.misses : 0;
    missed.reason = kind->setback.verdict.reason;
    missed.reliefs = kind->setback.reliefs;
  }
}

bool Queue::put_back_if_hopeless(JobId job, const Test& would_plan) {
  Shape& shape = entries_.at(job).kind.value().first->second;
  const auto is_hopeless = [&](const Class& kind, JobId head) {
    return !kind.judged && !kind.fresh && !kind.setback.full_pool &&
           kind.setback.verdict.reason == shape.reason &&
           !(kind.plan_due && would_plan(head, wants(head)));
  };
  const auto give_up = [&](Class& kind) {
    edit(kind, [&] { kind.setback.reliefs = shape.reliefs; });
    set_aside(kind);
  };
  if (shape.missed_in != round_ || !is_hopeless(class_of(job), job)) {
    return false;
  }
  put_back(job);
  give_up(class_of(job));
  // Finding each in its turn costs the number of pools, and so does going through them all.
  if (constexpr int many = 64; ++shape.misses == many) {
    for (auto& [lane, kind] : shape.classes) {
      if (!kind.jobs.empty() && is_hopeless(kind, kind.jobs.begin()->job)) {
        give_up(kind);
      }
    }
  }
  return true;
}

std::map<JobId, JobStatus> Queue::close() {
  for (const JobId head : lanes_.needing(std::exchange(offered_, {}))) {
    open(class_of(head));
  }
  ++round_;
  turn_.reset();
  std::map<JobId, JobStatus> verdicts;
  for (Class* kind : std::exchange(judged_, {})) {
    if (!kind->judged) {
      continue;
    }
    edit(*kind, [&] { kind->judged = false; });
    const JobStatus& verdict = kind->setback.verdict;
    if (std::exchange(kind->told, verdict.reason) != verdict.reason) {
      for (const Rank& rank : kind->jobs) {
        verdicts.emplace(rank.job, verdict);
      }
    }
    for (const JobId job : std::exchange(kind->untold, {})) {
      verdicts.emplace(job, verdict);
    }
  }
  return verdicts;
}

}  // namespace weir
