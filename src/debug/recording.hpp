// Copies a stretch of a journal into a journal of its own.
#pragma once

#include <functional>
#include <string_view>

#include "debug/tape.hpp"

namespace weir::debug {

/// The copy begins with the tape's snapshot and lead-in, since only from there can its ticks be
/// decided anew. Throws NotInJournal for an empty range.
void copy_tape(Tape& tape, const std::function<void(std::string_view chunk)>& append);

}  // namespace weir::debug
