// The charges of one stretch of a journal.
#pragma once

#include <optional>
#include <vector>

#include "chargeback/meter.hpp"
#include "debug/tape.hpp"

namespace weir::chargeback {

struct Statement {
  // What was asked for, cut to what the journal knows.
  WallTime from;
  WallTime until;
  std::vector<Charge> charges;
};

/// A tick as a bound stands for its time. `now` is for a journal that is still being written: an
/// idle shard writes no ticks, so what its last one left booked is booked until now. Throws
/// NotInJournal if the range lies wholly outside the journal.
Statement draw_up(JournalLog& log, const debug::Range& range, std::optional<WallTime> now);

}  // namespace weir::chargeback
