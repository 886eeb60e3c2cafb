// The part of a job that carries out the saga's transitions.
#include <fmt/format.h>

#include "core/job/job.hpp"
#include "core/job/pauses.hpp"
#include "core/model/lookup.hpp"

namespace weir {

const Attempt* Job::migration_from(AttemptId source) const {
  const auto& attempts = ledger_.attempts();
  for (auto leg = attempts.upper_bound(source);
       leg != attempts.end() && leg->first.at_leg(source.leg) == source; ++leg) {
    if (const Attempt& target = leg->second;
        target.move && target.move->source == source && !target.given_up()) {
      return &target;
    }
  }
  return nullptr;
}

const Attempt& Job::booked_leg(AttemptId live) const {
  const Attempt* target = ledger_.attempts().contains(live) ? nullptr : migration_from(live);
  return target != nullptr ? *target : ledger_.attempts().at(live);
}

void Job::answer_step(const Attempt& commanded, const Ack& ack) {
  if (!ack.error.empty()) {
    advance(commanded, SagaInput::failed,
            {.message = fmt::format("node {} refused {}: {}", commanded.node,
                                    to_text(commanded.step), ack.error)});
  } else if (ack.pending) {
    emit(Extended{commanded.move->leg_for(commanded.step),
                  context_->now.engine + context_->policy->migration.step_timeout});
  } else {
    advance(commanded, SagaInput::confirmed, {});
  }
}

void Job::time_out_step(const Attempt& commanded) {
  advance(commanded, SagaInput::timed_out,
          {.message = fmt::format("node {} did not answer {} within {}", commanded.node,
                                  to_text(commanded.step),
                                  to_text(context_->policy->migration.step_timeout))});
}

void Job::lose_end(const Attempt& commanded, const Loss& loss) {
  const bool source = loss.attempt == commanded.move->source;
  const SagaInput failed = source ? SagaInput::source_failed : SagaInput::target_failed;
  const SagaInput removed = source ? SagaInput::source_removed : SagaInput::target_removed;
  advance(commanded, loss.cause ? failed : removed,
          {source ? loss.cause.value_or(ReleaseCause::migration_failed)
                  : ReleaseCause::migration_failed,
           fmt::format("at the migration's {}, {}", source ? "source" : "target", loss.message),
           source ? loss.grace : Duration{}});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the effects below change the original.
void Job::advance(Attempt commanded, SagaInput input, const Why& why) {
  const Move& move = *commanded.move;
  const Transition transition =
      next(commanded.step, input, !ledger_.attempts().contains(move.source));
  if (transition.send) {
    send_step(commanded, *transition.send, why.message);
  }
  for (const auto& [leg, fate] :
       {std::pair{move.source, transition.source}, std::pair{move.target(), transition.target}}) {
    if (fate == Fate::free) {
      emit(Freed{leg}, commanded.cluster);
    } else if (fate == Fate::release) {
      withdraw(leg, why);
    } else if (fate == Fate::settle) {
      emit(Confirmed{leg}, commanded.cluster);
    }
  }
  if (transition.requeue) {
    requeue(move.source.task, why.message);
  }
}

void Job::send_step(const Attempt& commanded, Step step, const std::string& message) {
  const MigrationPolicy& policy = context_->policy->migration;
  const EngineTime now = context_->now.engine;
  const bool repeat = step == commanded.step;
  Migrated migrated{
      .move = commanded.move,
      .step = step,
      .deadline = now + repeat_pause(policy.step_timeout, repeat ? commanded.sends : 0),
      .message = repeat ? commanded.message : message,
      .job = commanded.job};
  if (step == Step::release) {
    migrated.next_move = now + cooldown_after(policy, commanded.move->futile);
  } else if (const Attempt* source = lookup(ledger_.attempts(), commanded.move->source);
             step == Step::abort && source != nullptr) {
    migrated.next_move = now + cooldown_after(policy, source->aborts);
  }
  emit(std::move(migrated), commanded.cluster);
}

}  // namespace weir
