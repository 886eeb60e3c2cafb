// A migration's saga, as a pure transition.
#pragma once

#include <cstdint>
#include <optional>

#include "core/model/job.hpp"

namespace weir {

enum class SagaInput : std::uint8_t {
  // The answer to the step, or the lack of one.
  confirmed,
  failed,
  timed_out,
  // A removed node can ack nothing. A failed end has lost a card or a link, or is unhealthy.
  source_removed,
  source_failed,
  target_removed,
  target_failed,
  // The task itself ends.
  finished,
  cancelled,
};

/// What becomes of the booking at one end.
enum class Fate : std::uint8_t {
  keep,
  free,
  release,  // By a plain `release`, which replaces the saga.
  settle,   // It is the task's place from now on, and there is no source to RELEASE.
};

struct Transition {
  std::optional<Step> send;  // The step that it is at, to repeat it.
  Fate source = Fate::keep;
  Fate target = Fate::keep;
  bool requeue = false;  // The task has no place left, and waits for a new attempt.

  bool operator==(const Transition&) const = default;
};

/// From RELEASE or ABORT on, the saga holds only the end that is being given up. The other is an
/// ordinary placement again, and what happens to it changes nothing here.
/// `source_gone`: its node was removed earlier, which only a CUTOVER outlives.
Transition next(Step step, SagaInput input, bool source_gone);

}  // namespace weir
