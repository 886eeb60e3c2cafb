#include "core/fleet/queue.hpp"

#include <algorithm>

namespace weir {

std::size_t Queue::Entry::waiting() const {
  return next_attempts.size() +
         static_cast<std::size_t>(std::max(wants.job->tasks - wants.first_untouched, 0));
}

template <typename Edit>
void Queue::edit(Class& kind, Edit change) {
  const auto heads = [&]() -> Heads* {
    if (kind.jobs.empty() || kind.judged) {
      return nullptr;
    }
    return kind.blocked ? &blocked_[kind.blocked->to_ulong()] : &open_;
  };
  if (Heads* before = heads()) {
    before->erase(*kind.jobs.begin());
  }
  change();
  if (Heads* after = heads()) {
    after->emplace(*kind.jobs.begin(), &kind);
  }
}

Queue::Class* Queue::first_open() const {
  const Heads* first = open_.empty() ? nullptr : &open_;
  for (const auto& [needs, heads] : blocked_) {
    if ((offered_ & Reliefs{needs}).any() && !heads.empty() &&
        (first == nullptr || heads.begin()->first < first->begin()->first)) {
      first = &heads;
    }
  }
  return first != nullptr ? first->begin()->second : nullptr;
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
  const auto place =
      classes_.try_emplace({entry.wants.job->demand, entry.wants.together, entry.wants.cluster})
          .first;
  entry.kind = place;
  Class& kind = place->second;
  ++kind.members;
  ++waiting_jobs_;
  kind.untold.insert(job);
  edit(kind, [&] {
    kind.jobs.insert(entry.rank(job));
    kind.blocked.reset();  // The job's verdict must have today's numbers.
    kind.judged = false;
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
  edit(kind, [&] { kind.jobs.erase(entry.rank(job)); });
  if (kind.members == 0) {
    judged_.erase(&kind);
    classes_.erase(*place);
  }
}

std::pair<JobId, Order> Queue::take(std::size_t most_tasks) {
  Class& kind = *first_open();
  const Rank rank = *kind.jobs.begin();
  edit(kind, [&] { kind.jobs.erase(rank); });

  const Entry& entry = entries_.at(rank.job);
  const Wants& wants = entry.wants;
  const std::size_t size =
      std::min(entry.waiting(), std::max(most_tasks, static_cast<std::size_t>(wants.together)));
  Order order{
      .job = wants.job, .together = wants.together, .avoid = wants.avoid, .cluster = wants.cluster};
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

void Queue::put_back(JobId job, std::size_t placed, const std::string& cluster) {
  Entry& entry = entries_.at(job);
  leave(job, entry);
  for (; placed > 0 && !entry.next_attempts.empty(); --placed) {
    entry.next_attempts.erase(entry.next_attempts.begin());
  }
  entry.wants.first_untouched += static_cast<std::int32_t>(placed);
  entry.wants.together = 1;
  entry.wants.cluster = entry.wants.job->min_tasks > 1 ? cluster : "";
  join(job, entry);
  if (entry.waiting() == 0) {
    entries_.erase(job);
  }
}

void Queue::put_back(JobId job, const Miss& miss) {
  const Entry& entry = entries_.at(job);
  Class& kind = entry.kind.value()->second;
  if (!kind.judged) {
    kind.verdict = miss.status();
    if (!entry.wants.cluster.empty()) {
      kind.verdict.message += "; only cluster " + entry.wants.cluster + " has the rest of its gang";
    }
  }
  edit(kind, [&] {
    kind.jobs.insert(entry.rank(job));
    kind.blocked = miss.reliefs();
    kind.judged = true;
  });
  judged_.insert(&kind);
}

std::map<JobId, JobStatus> Queue::close() {
  for (const auto& [needs, heads] : blocked_) {
    while ((offered_ & Reliefs{needs}).any() && !heads.empty()) {
      Class& kind = *heads.begin()->second;
      edit(kind, [&] { kind.blocked.reset(); });
    }
  }
  offered_.reset();

  std::map<JobId, JobStatus> verdicts;
  for (Class* kind : std::exchange(judged_, {})) {
    if (!kind->judged) {
      continue;
    }
    edit(*kind, [&] { kind->judged = false; });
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
