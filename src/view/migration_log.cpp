#include "view/migration_log.hpp"

#include <utility>

#include "core/model/lookup.hpp"

namespace weir::view {
namespace {

bool awaits_an_answer(const MigrationStory& story, const Mirror& mirror) {
  const JobLedger* job = mirror.find_job(story.job->key);
  const AttemptId leg = story.move->leg_for(story.chapters.back().step);
  const Attempt* attempt = job != nullptr ? lookup(job->attempts(), leg) : nullptr;
  return attempt != nullptr && attempt->move && attempt->move->id == story.move->id;
}

}  // namespace

void MigrationLog::adopt(const JobLedger& job) {
  for (const auto& [leg, attempt] : job.attempts()) {
    if (attempt.move) {
      moving_[attempt.move->id] = {
          attempt.job,
          attempt.move,
          attempt.cluster,
          {{.step = attempt.step, .sends = attempt.sends, .message = attempt.message}}};
    }
  }
}

void MigrationLog::note(DecisionId id, const Migrate& migrate, WallTime time) {
  MigrationStory& story =
      moving_
          .try_emplace(migrate.move->id, MigrationStory{migrate.job, migrate.move, migrate.cluster})
          .first->second;
  if (!story.chapters.empty() && story.chapters.back().step == migrate.step) {
    ++story.chapters.back().sends;
  } else {
    story.chapters.push_back({migrate.step, id, time, 1, migrate.message});
  }
}

void MigrationLog::conclude(const Mirror& mirror) {
  for (auto entry = moving_.begin(); entry != moving_.end();) {
    MigrationStory& story = entry->second;
    if (awaits_an_answer(story, mirror)) {
      ++entry;
      continue;
    }
    const Step last = story.chapters.back().step;
    story.state = last == Step::release ? MigrationState::done
                  : last == Step::abort ? MigrationState::aborted
                                        : MigrationState::interrupted;
    story.ended = mirror.context().now.wall;
    ended_.push_back(std::move(story));
    entry = moving_.erase(entry);
  }
  while (ended_.size() > ended_migrations_kept) {
    ended_.pop_front();
  }
}

}  // namespace weir::view
