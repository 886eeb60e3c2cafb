// A stretch of a journal, read tick by tick from the snapshot before it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "actors/engine.hpp"
#include "codec/config.hpp"
#include "runtime/history.hpp"

namespace weir::debug {

using weir::to_text;

/// A tick's number, or a time.
using Bound = std::variant<std::uint64_t, WallTime>;

/// Both ends are included.
struct Range {
  std::optional<Bound> from;
  std::optional<Bound> until;
};

struct TickStamp {
  std::uint64_t tick = 0;
  WallTime time;
};

inline TickStamp stamp_of(const Tick& tick) {
  return {tick.number, tick.now.wall};
}

/// "tick 17 (2026-01-05T00:00:01Z)".
std::string to_text(TickStamp stamp);

/// The first and the last of some ticks.
struct Span {
  TickStamp first;
  TickStamp last;

  void add(TickStamp stamp);
  [[nodiscard]] bool empty() const { return first.tick == 0; }
};

std::string to_text(const Span& span);

/// The journal does not hold what was asked for.
class NotInJournal : public InputError {
 public:
  using InputError::InputError;
};

/// It ends where the journal ended when it was opened. Any call may throw JournalError.
class Tape {
 public:
  /// Throws NotInJournal if the range ends before the journal begins.
  Tape(JournalLog& log, const Range& range);
  /// From the last snapshot that is no later than `until`.
  static Tape towards(JournalLog& log, const std::optional<Bound>& until);

  /// The state before the first tick; null where that is tick 1.
  [[nodiscard]] std::shared_ptr<const Image> image() const {
    return start_ ? start_->image : nullptr;
  }
  [[nodiscard]] const std::optional<Snapshot>& start() const { return start_; }

  /// Moves the end of the range, before the first `next`.
  void extend_to(const Bound& until) { range_.until = until; }
  /// Ticks between the snapshot and the range come first, and are marked as `lead_in`.
  std::optional<JournalEntry> next();
  /// Of the ticks so far that were not lead-in.
  [[nodiscard]] const Span& span() const { return span_; }
  /// At the end. Throws NotInJournal if the range held no tick.
  void require_ticks() const;

 private:
  Tape(JournalLog& log, const Range& range, bool latest);

  Range range_;
  History history_;
  std::optional<Snapshot> start_;
  std::int64_t end_ = 0;
  TickStamp last_;  // Of all that were read.
  Span span_;
  bool ended_ = false;
};

/// A new engine in the state before the tape's first tick.
std::unique_ptr<Engine> engine_for(const Tape& tape, unsigned threads = 1);
void restore(Engine& engine, JournalEntry entry);
/// The state after the last tick that is no later than `until`. Throws NotInJournal.
std::shared_ptr<const Image> state_at(JournalLog& log, const std::optional<Bound>& until);

}  // namespace weir::debug
