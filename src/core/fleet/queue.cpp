#include "core/fleet/queue.hpp"

#include <algorithm>

namespace weir {

std::size_t Queue::Entry::waiting() const {
  return next_attempts.size() +
         static_cast<std::size_t>(std::max(wants.job->tasks - wants.first_untouched, 0));
}

template <typename Edit>
void Queue::edit(Class& kind, Edit change) {
  if (kind.blocked) {
    blocked_.at(kind.blocked->to_ulong()).erase(&kind);
  } else if (!kind.jobs.empty()) {
    heads_.erase(*kind.jobs.begin());
  }
  change();
  if (kind.blocked) {
    blocked_.at(kind.blocked->to_ulong()).insert(&kind);
  } else if (!kind.jobs.empty()) {
    heads_.emplace(*kind.jobs.begin(), &kind);
  }
}

void Queue::update(JobId job, std::optional<Wants> wants) {
  Entry& entry = entries_[job];
  leave(job, entry);
  if (wants) {
    for (const AttemptId change : std::exchange(wants->changes, {})) {
      if (change.attempt == 0) {
        entry.next_attempts.erase(change.task);
      } else {
        entry.next_attempts[change.task] = change.attempt;
      }
    }
    entry.wants = std::move(*wants);
    join(job, entry);
  }
  if (!wants || entry.waiting() == 0) {
    entries_.erase(job);
  }
}

void Queue::join(JobId job, Entry& entry) {
  if (entry.waiting() < static_cast<std::size_t>(entry.wants.together)) {
    return;
  }
  const auto place = classes_.try_emplace({entry.wants.job->demand, entry.wants.together}).first;
  entry.kind = place;
  Class& kind = place->second;
  ++kind.members;
  ++waiting_jobs_;
  kind.untold.insert(job);
  edit(kind, [&] {
    kind.jobs.insert(entry.rank(job));
    kind.blocked.reset();  // The job's verdict must have today's numbers.
  });
}

void Queue::leave(JobId job, Entry& entry) {
  const auto place = std::exchange(entry.kind, std::nullopt);
  if (!place) {
    return;
  }
  Class& kind = (*place)->second;
  --kind.members;
  --waiting_jobs_;
  kind.untold.erase(job);
  edit(kind, [&] {
    kind.jobs.erase(entry.rank(job));
    if (kind.members == 0) {
      kind.blocked.reset();
    }
  });
  if (kind.members == 0) {
    judged_.erase(&kind);
    classes_.erase(*place);
  }
}

void Queue::relieve(Reliefs reliefs) {
  for (std::size_t needs = 0; reliefs.any() && needs < blocked_.size(); ++needs) {
    const std::set<Class*>& kinds = blocked_.at(needs);
    while ((reliefs & Reliefs{needs}).any() && !kinds.empty()) {
      Class& kind = **kinds.begin();
      edit(kind, [&] { kind.blocked.reset(); });
    }
  }
}

std::pair<JobId, Order> Queue::take(std::size_t most_tasks) {
  const auto [rank, kind] = *heads_.begin();
  edit(*kind, [first = kind] { first->jobs.erase(first->jobs.begin()); });

  const Entry& entry = entries_.at(rank.job);
  const Wants& wants = entry.wants;
  const std::size_t size =
      std::min(entry.waiting(), std::max(most_tasks, static_cast<std::size_t>(wants.together)));
  Order order{.job = wants.job, .together = wants.together, .avoid = wants.avoid};
  auto touched = entry.next_attempts.begin();
  for (std::int32_t untouched = wants.first_untouched; order.attempts.size() < size;) {
    if (touched != entry.next_attempts.end()) {
      order.attempts.push_back({touched->first, touched->second});
      ++touched;
    } else {
      order.attempts.push_back({untouched++, 1});
    }
  }
  return {rank.job, std::move(order)};
}

void Queue::put_back(JobId job, std::size_t placed, const std::optional<Miss>& miss) {
  Entry& entry = entries_.at(job);
  if (placed > 0) {
    leave(job, entry);
    for (; placed > 0 && !entry.next_attempts.empty(); --placed) {
      entry.next_attempts.erase(entry.next_attempts.begin());
    }
    entry.wants.first_untouched += static_cast<std::int32_t>(placed);
    entry.wants.together = 1;
    join(job, entry);
    if (entry.waiting() == 0) {
      entries_.erase(job);
    }
    return;
  }
  if (!entry.kind) {
    return;
  }
  Class& kind = (*entry.kind)->second;
  edit(kind, [&] {
    kind.jobs.insert(entry.rank(job));
    if (miss && !kind.blocked) {
      kind.blocked = miss->reliefs();
      kind.verdict = miss->status();
      judged_.insert(&kind);
    }
  });
}

std::map<JobId, JobStatus> Queue::take_verdicts() {
  std::map<JobId, JobStatus> verdicts;
  for (Class* kind : std::exchange(judged_, {})) {
    if (!kind->blocked) {
      continue;
    }
    if (std::exchange(kind->told, kind->verdict.reason) != kind->verdict.reason) {
      for (const Rank& rank : kind->jobs) {
        verdicts.emplace(rank.job, kind->verdict);
      }
    }
    for (const JobId job : std::exchange(kind->untold, {})) {
      verdicts.emplace(job, kind->verdict);
    }
  }
  return verdicts;
}

}  // namespace weir
