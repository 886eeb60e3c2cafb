// Runs a journal's input under another policy, playing the executors where the decisions part.
#pragma once

#include <optional>

#include "debug/changes.hpp"
#include "debug/tape.hpp"

namespace weir::debug {

/// From the state at the start of the tape's range. A command that was also given in history gets
/// the answers that it got then; any other is confirmed at once. Tasks end when they ended.
Changes what_if(Tape& tape, const Policy& policy, const std::optional<JobFilter>& job,
                unsigned threads);

}  // namespace weir::debug
