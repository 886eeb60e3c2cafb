#include "chargeback/statement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "chargeback/bookkeeper.hpp"
#include "codec/time.hpp"
#include "runtime/log.hpp"

namespace weir::chargeback {
namespace {

using debug::Bound;
using debug::NotInJournal;
using debug::TickStamp;

bool is_tick(const std::optional<Bound>& bound) {
  return bound && std::holds_alternative<std::uint64_t>(*bound);
}

/// The bound's time, if that is no later than this tick. Ticks must come in order.
std::optional<WallTime> reached(const std::optional<Bound>& bound, TickStamp stamp) {
  if (!bound) {
    return std::nullopt;
  }
  if (const auto* time = std::get_if<WallTime>(&*bound)) {
    return *time <= stamp.time ? std::optional{*time} : std::nullopt;
  }
  return std::get<std::uint64_t>(*bound) <= stamp.tick ? std::optional{stamp.time} : std::nullopt;
}

/// Goes from tick to tick, and says how much of each step lies within the range.
class Window {
 public:
  /// `first` is the earliest point that can be charged.
  Window(const debug::Range& range, TickStamp first)
      : range_(range),
        last_(first),
        from_(!range.from || reached(range.from, first) ? std::optional{first.time} : std::nullopt),
        until_(reached(range.until, first)) {}

  Duration step_to(TickStamp stamp) {
    from_ = from_ ? from_ : reached(range_.from, stamp);
    until_ = until_ ? until_ : reached(range_.until, stamp);
    const WallTime start = std::max(last_.time, from_.value_or(stamp.time));
    last_ = stamp;
    return std::max(until_.value_or(stamp.time) - start, Duration::zero());
  }

  [[nodiscard]] TickStamp last() const { return last_; }
  /// Ticks may share their time, so a tick as `from` can come after a time as `until`.
  [[nodiscard]] bool closed() const { return until_ && (from_ || last_.time > *until_); }
  // Each is unset until a step has reached it.
  [[nodiscard]] std::optional<WallTime> from() const { return from_; }
  [[nodiscard]] std::optional<WallTime> until() const { return until_; }

 private:
  debug::Range range_;
  TickStamp last_;
  std::optional<WallTime> from_;
  std::optional<WallTime> until_;
};

Window open_window(const debug::Range& range, TickStamp first) {
  if (range.until &&
      *range.until < (is_tick(range.until) ? Bound{first.tick} : Bound{first.time})) {
    throw NotInJournal(
        fmt::format("the range ends before {}, where the journal begins; journal.retention says "
                    "how much is kept",
                    to_text(first)));
  }
  return {range, first};
}

/// Runs the meter up to the end of the range, or else of the tape.
Window run_tape(debug::Tape& tape, const debug::Range& range, Meter& meter) {
  Bookkeeper bookkeeper(meter, tape.image().get());
  std::optional<JournalEntry> entry = tape.next();
  if (!entry && !tape.start()) {
    throw NotInJournal("the journal is empty");
  }
  TickStamp first = tape.start() ? TickStamp{tape.start()->tick, tape.start()->now.wall}
                                 : debug::stamp_of(entry->tick);
  // A recording begins where it was asked to, unless this range reaches into its lead-in.
  while (!range.from && entry && entry->lead_in) {
    bookkeeper.take(entry->tick, entry->effects);
    entry = tape.next();
    first = entry ? debug::stamp_of(entry->tick) : first;
  }
  Window window = open_window(range, first);
  for (; entry; entry = tape.next()) {
    meter.run_for(window.step_to(debug::stamp_of(entry->tick)));
    if (window.closed()) {
      break;
    }
    bookkeeper.take(entry->tick, entry->effects);
  }
  return window;
}

}  // namespace

Statement draw_up(JournalLog& log, const debug::Range& range, std::optional<WallTime> now) {
  debug::Tape tape(log, {.from = range.from});
  Meter meter;
  Window window = run_tape(tape, range, meter);
  const TickStamp last = window.last();
  if (now && *now > last.time && !is_tick(range.until)) {
    meter.run_for(window.step_to({last.tick, *now}));
  }

  const WallTime until = window.until().value_or(window.last().time);
  const std::optional<WallTime> from = window.from();
  if (!from && !window.until()) {
    throw NotInJournal("the range begins after the journal, which ends with " + to_text(last));
  }
  if (!from || *from > until) {
    throw InputError("--from is later than --until");
  }
  if (range.until && !window.until()) {
    weir::log(Severity::warning,
              fmt::format("the range is cut at {}: nothing later is known", time_text(until)));
  }
  return {*from, until, meter.charges()};
}

}  // namespace weir::chargeback
