#include "debug/trail.hpp"

#include <algorithm>
#include <utility>

#include "codec/decision_codec.hpp"
#include "codec/text.hpp"
#include "core/fleet/image.hpp"
#include "core/model/limits.hpp"
#include "core/model/overloaded.hpp"

namespace weir::debug {

std::string to_text(const JobFilter& job) {
  return printable(to_text(JobKey{job.name, job.run.value_or("")}), limits::text_bytes);
}

const JobKey* job_of(const Decision& decision) {
  return std::visit(
      Overloaded{
          [](const Place& place) { return &place.job->key; },
          [](const Migrate& migrate) { return &migrate.job->key; },
          [](const Release& release) { return &release.job; },
          [](const Status& status) { return &status.job; },
          [](const Throttle& throttle) { return &throttle.job; },
          [](const Provision& provision) { return provision.wanted ? &provision.job : nullptr; },
          [](const auto&) -> const JobKey* { return nullptr; },
      },
      decision.payload);
}

std::string node_of(const Event& event) {
  return std::visit(Overloaded{
                        [](const SetNode& set) { return set.node->name; },
                        [](const RemoveNode& removal) { return removal.name; },
                        [](const Sample& sample) { return sample.node; },
                        [](const Drain& drain) { return drain.node; },
                        [](const Report& report) { return report.node; },
                        [](const auto&) { return std::string{}; },
                    },
                    event.payload);
}

JobTrail::JobTrail(JobFilter job, const Image* image) : job_(std::move(job)) {
  if (image == nullptr) {
    return;
  }
  for (const DecisionId id : image->ledger.unanswered()) {
    if (job_.matches(image->ledger.job(image->ledger.find_command(id)->job)->key)) {
      commands_.insert(id);
    }
  }
}

bool JobTrail::takes(const Decision& decision) {
  const JobKey* job = job_of(decision);
  if (job == nullptr || !job_.matches(*job)) {
    return false;
  }
  if (is_command(decision)) {
    commands_.insert(decision.id);
  }
  return true;
}

bool JobTrail::concerns(const Event& event) const {
  const auto has_ended = [&](const ReportedTask& task) {
    return task.ended && job_.matches(task.job);
  };
  return std::visit(Overloaded{
                        [&](const Submit& submit) { return job_.matches(submit.job->key); },
                        [&](const Finish& finish) { return job_.matches(finish.job); },
                        [&](const Cancel& cancel) { return job_.matches(cancel.job); },
                        [&](const Rollback& rollback) { return job_.matches(rollback.job); },
                        [&](const JobLoad& load) { return job_.matches(load.job); },
                        [&](const Ack& ack) { return commands_.contains(ack.decision); },
                        [&](const Report& report) {
                          return report.tasks && std::ranges::any_of(*report.tasks, has_ended);
                        },
                        [](const auto&) { return false; },
                    },
                    event.payload);
}

}  // namespace weir::debug
