#include "sim/demo_narrator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/overloaded.hpp"

namespace weir {
namespace {

std::string name_of(const JobKey& job) {
  return job.run.empty() ? job.name : fmt::format("{} (run {})", job.name, job.run);
}

std::string name_of(const JobKey& job, AttemptId attempt) {
  return attempt.task > 0 ? fmt::format("task {} of {}", attempt.task, name_of(job)) : name_of(job);
}

/// The step, and what its node does in it.
std::string duty_of(Step step, const Move& move) {
  const auto told = [&](std::string_view number, std::string_view deed) {
    return fmt::format("{} {:<10} {} {}", number, to_text(step), move.node_for(step), deed);
  };
  switch (step) {
    case Step::precopy:
      return told("1/5", fmt::format("copies the state, while {} keeps serving", move.from.node));
    case Step::sync:
      return told("2/5", "pulls what has changed since");
    case Step::dual_write:
      return told("3/5", "has both queues fed, and sees its own receive");
    case Step::cutover:
      return told("4/5", "switches to the new queue");
    case Step::release:
      return told("5/5", "lets the old queue drain, and stops");
    case Step::abort:
      break;
  }
  return told("-/5", "tears its side down, and the task stays");
}

std::string part_of(const Drain& drain) {
  return drain.card.empty() ? "Node " + drain.node
                            : fmt::format("Card {} of {}", drain.card, drain.node);
}

std::string wishes_of(const JobSpec& job) {
  const Resources& resources = job.demand.resources;
  std::vector<std::string> wishes;
  for (const CardKind kind : accelerator_kinds) {
    if (resources.of(kind)) {
      wishes.push_back(fmt::format("{} {}", to_text(resources.of(kind)), to_text(kind)));
    }
  }
  if (resources.host.cpu) {
    wishes.push_back(to_text(resources.host.cpu) + " cpu");
  }
  if (resources.bandwidth) {
    wishes.push_back(to_text(resources.bandwidth) + " of bandwidth");
  }
  return fmt::format("{}{}",
                     wishes.empty() ? "a place" : fmt::to_string(fmt::join(wishes, " and ")),
                     job.tasks > 1 ? fmt::format(" for each of {} tasks", job.tasks) : "");
}

}  // namespace

std::optional<Narration> narrate(const Event& event) {
  const std::string text = std::visit(
      Overloaded{
          [](const SetNode& set) {
            return fmt::format("Node {} joins, with {} card{}.", set.node->name,
                               set.node->cards.size(), set.node->cards.size() == 1 ? "" : "s");
          },
          [](const RemoveNode& node) { return fmt::format("Node {} leaves.", node.name); },
          [](const SetLink& set) {
            return fmt::format("Link {} carries {}.", set.link.name, to_text(set.link.rate));
          },
          [](const RemoveLink& link) { return fmt::format("Link {} is removed.", link.name); },
          [](const Submit& submit) {
            return fmt::format("Job {} asks for {}{}.", name_of(submit.job->key),
                               wishes_of(*submit.job),
                               submit.job->migratable ? ", and may be migrated" : "");
          },
          [](const Cancel& cancel) {
            return fmt::format("Job {} is cancelled.", name_of(cancel.job));
          },
          [](const Drain& drain) {
            return part_of(drain) + (drain.undo ? " is back in use." : " is drained.");
          },
          [](PauseMigration pause) {
            return fmt::format("Migration is {}.", pause.paused ? "paused" : "resumed");
          },
          [](const auto&) { return std::string{}; }},
      event.payload);
  return text.empty() ? std::nullopt : std::optional{Narration{text}};
}

Narration DemoNarrator::narrate(const Decision& decision, Duration now) {
  ++decisions_;
  return std::visit(
      Overloaded{[&](const Place& place) { return placed(place, now); },
                 [&](const Migrate& migrate) { return moved(migrate, now); },
                 [&](const Status& status) { return changed(status, now); },
                 [](const Release& release) {
                   return Narration{fmt::format("{} must leave {}: {}", name_of(release.job),
                                                release.node, to_text(release.cause)),
                                    release.message, Tone::warning};
                 },
                 [&](const Reject& reject) {
                   ++rejects_;
                   return Narration{
                       "rejects " + reject.origin,
                       reject.field + (reject.field.empty() ? "" : ": ") + reject.message,
                       Tone::warning};
                 },
                 [](const Throttle& throttle) {
                   return Narration{"throttles a task", throttle.message, Tone::warning};
                 },
                 [](const Provision& provision) {
                   return Narration{"turns to a provider", provision.message};
                 },
                 [](const Notice& notice) {
                   return Narration{"gives notice", notice.message, Tone::warning};
                 },
                 [](const Pong& pong) { return Narration{"answers a ping: " + pong.text}; }},
      decision.payload);
}

DemoNarrator::History& DemoNarrator::history_of(const JobKey& job, Duration now) {
  return jobs_.try_emplace(job, History{.order = jobs_.size(), .first_seen = now}).first->second;
}

Narration DemoNarrator::placed(const Place& place, Duration now) {
  ++placements_;
  History& history = history_of(place.job->key, now);
  history.node = place.placement.node;
  history.waited = history.waited.value_or(now - history.first_seen);
  return {fmt::format("places {} on {}", name_of(place.job->key, place.attempt), history.node),
          place.message, Tone::good};
}

Narration DemoNarrator::moved(const Migrate& migrate, Duration now) {
  const Move& move = *migrate.move;
  if (migrate.step == Step::release) {
    ++migrations_;
    history_of(migrate.job->key, now).moved_to = move.to.node;
  }
  return {fmt::format("moves {}: {}", name_of(migrate.job->key, move.source),
                      duty_of(migrate.step, move)),
          migrate.message, migrate.step == Step::abort ? Tone::warning : Tone::good};
}

Narration DemoNarrator::changed(const Status& status, Duration now) {
  const auto& [state, reason, message] = status.status;
  History& history = history_of(status.job, now);
  history.state = state;
  if (state != JobState::waiting) {
    return {fmt::format("{} is {}", name_of(status.job), to_text(state)),
            reason == Reason::none ? "" : message};
  }
  if (!history.waited && history.first_obstacle == Reason::none) {
    history.first_obstacle = reason;
  }
  return {fmt::format("{} waits: {}", name_of(status.job), to_text(reason)), message,
          reason == Reason::starting ? Tone::plain : Tone::warning};
}

std::vector<std::string> DemoNarrator::summary() const {
  std::vector<std::string> lines(jobs_.size());
  for (const auto& [job, history] : jobs_) {
    std::string story = "never placed";
    if (history.waited && history.first_obstacle == Reason::none) {
      story = fmt::format("placed on {} at once", history.node);
    } else if (history.waited) {
      story = fmt::format("waited {:.1f}s ({}), then placed on {}",
                          std::chrono::duration<double>(*history.waited).count(),
                          to_text(history.first_obstacle), history.node);
    }
    if (!history.moved_to.empty()) {
      story += ", and migrated to " + history.moved_to;
    }
    lines[history.order] =
        fmt::format("{:<8} {:<10} {}", name_of(job), to_text(history.state), story);
  }
  lines.push_back(fmt::format("Decisions: {}. Placements: {}. Migrations: {}. Rejects: {}.",
                              decisions_, placements_, migrations_, rejects_));
  return lines;
}

}  // namespace weir
