#include "core/migration/saga.hpp"

namespace weir {
namespace {

/// The old path still carries the task, so anything can be undone.
Transition before_cutover(Step following, SagaInput input) {
  switch (input) {
    case SagaInput::confirmed:
      return {following};
    case SagaInput::failed:
    case SagaInput::timed_out:
    case SagaInput::target_failed:
      return {Step::abort};
    case SagaInput::target_removed:
      return {.target = Fate::free};
    case SagaInput::source_removed:
      return {.send = Step::abort, .source = Fate::free, .requeue = true};
    case SagaInput::source_failed:
      return {.send = Step::abort, .source = Fate::release, .requeue = true};
    case SagaInput::finished:
      return {.send = Step::abort, .source = Fate::free};
    case SagaInput::cancelled:
      break;
  }
  return {.send = Step::abort, .source = Fate::release};
}

/// Either path may be the one that carries the task, so only a refusal allows an ABORT.
Transition in_cutover(SagaInput input, bool source_gone) {
  const Fate release_source = source_gone ? Fate::keep : Fate::release;
  switch (input) {
    case SagaInput::confirmed:
      return source_gone ? Transition{.target = Fate::settle} : Transition{Step::release};
    case SagaInput::failed:
      return {.send = Step::abort, .requeue = source_gone};
    case SagaInput::timed_out:
      return {Step::cutover};
    case SagaInput::source_removed:
      return {.source = Fate::free};
    case SagaInput::source_failed:
      return {};  // If the CUTOVER is refused, the cluster reports the failure again.
    case SagaInput::target_removed:
      return {.source = release_source, .target = Fate::free, .requeue = true};
    case SagaInput::target_failed:
      return {.source = release_source, .target = Fate::release, .requeue = true};
    case SagaInput::finished:
    case SagaInput::cancelled:
      break;
  }
  return {.source = release_source, .target = Fate::release};
}

/// A refused RELEASE or ABORT is repeated when it is due, like one that went unanswered.
Transition giving_up(Step step, SagaInput input) {
  const bool source = step == Step::release;
  if (input == SagaInput::confirmed ||
      input == (source ? SagaInput::source_removed : SagaInput::target_removed)) {
    return source ? Transition{.source = Fate::free} : Transition{.target = Fate::free};
  }
  return input == SagaInput::timed_out ? Transition{step} : Transition{};
}

}  // namespace

Transition next(Step step, SagaInput input, bool source_gone) {
  switch (step) {
    case Step::precopy:
      return before_cutover(Step::sync, input);
    case Step::sync:
      return before_cutover(Step::dual_write, input);
    case Step::dual_write:
      return before_cutover(Step::cutover, input);
    case Step::cutover:
      return in_cutover(input, source_gone);
    case Step::release:
    case Step::abort:
      break;
  }
  return giving_up(step, input);
}

}  // namespace weir
