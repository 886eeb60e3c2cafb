#include "debug/tape.hpp"

#include <fmt/format.h>

#include <compare>
#include <utility>

#include "codec/time.hpp"
#include "core/fleet/image.hpp"
#include "runtime/log.hpp"

namespace weir::debug {
namespace {

std::strong_ordering compare(TickStamp stamp, const Bound& bound) {
  const auto* tick = std::get_if<std::uint64_t>(&bound);
  return tick != nullptr ? stamp.tick <=> *tick : stamp.time <=> std::get<WallTime>(bound);
}

bool is_before(TickStamp stamp, const std::optional<Bound>& bound) {
  return bound && std::is_lt(compare(stamp, *bound));
}

bool is_after(TickStamp stamp, const std::optional<Bound>& bound) {
  return bound && std::is_gt(compare(stamp, *bound));
}

}  // namespace

std::string to_text(TickStamp stamp) {
  return fmt::format("tick {} ({})", stamp.tick, time_text(stamp.time));
}

void Span::add(TickStamp stamp) {
  first = empty() ? stamp : first;
  last = stamp;
}

std::string to_text(const Span& span) {
  if (span.first.tick == span.last.tick) {
    return to_text(span.first);
  }
  return fmt::format("ticks {} to {} ({} to {})", span.first.tick, span.last.tick,
                     time_text(span.first.time), time_text(span.last.time));
}

Tape::Tape(JournalLog& log, const Range& range) : Tape(log, range, false) {}

Tape Tape::towards(JournalLog& log, const std::optional<Bound>& until) {
  return {log, {.until = until}, true};
}

Tape::Tape(JournalLog& log, const Range& range, bool latest) : range_(range), history_(log) {
  start_ = history_.open([&](const Checkpoint& checkpoint) {
    const TickStamp stamp{checkpoint.tick, checkpoint.time};
    return latest ? !is_after(stamp, range.until) : is_before(stamp, range.from);
  });
  end_ = log.extent().end;
  if (!start_) {
    return;
  }
  last_ = {start_->tick, start_->now.wall};
  const std::string begins = "the journal holds only what came after " + to_text(last_);
  if (is_after(last_, range.until) || (!latest && range.until == Bound{last_.tick})) {
    throw NotInJournal(begins + "; journal.retention says how much is kept");
  }
  if (range.from && !is_before(last_, range.from)) {
    weir::log(Severity::warning, begins);
  }
}

std::optional<JournalEntry> Tape::next() {
  while (!ended_ && !history_.reached(end_)) {
    std::optional<JournalEntry> entry = history_.next();
    if (!entry) {
      continue;
    }
    last_ = stamp_of(entry->tick);
    if (is_after(last_, range_.until)) {
      ended_ = true;
      break;
    }
    ended_ = range_.until == Bound{last_.tick};
    if (range_.from) {
      entry->lead_in = is_before(last_, range_.from);
    }
    if (!entry->lead_in) {
      span_.add(last_);
    }
    return entry;
  }
  if (!ended_) {
    history_.require_whole();
  }
  return std::nullopt;
}

void Tape::require_ticks() const {
  if (!span_.empty()) {
    return;
  }
  if (last_.tick == 0) {
    throw NotInJournal("the journal is empty");
  }
  throw NotInJournal(fmt::format("no tick lies in that range; {} {}",
                                 ended_ ? "the nearest is" : "the journal ends with",
                                 to_text(last_)));
}

std::unique_ptr<Engine> engine_for(const Tape& tape, unsigned threads) {
  auto engine = std::make_unique<Engine>(threads);
  if (const auto image = tape.image()) {
    engine->load(*image);
  }
  return engine;
}

void restore(Engine& engine, JournalEntry entry) {
  engine.restore(std::make_shared<const Tick>(std::move(entry.tick)), std::move(entry.effects));
}

std::shared_ptr<const Image> state_at(JournalLog& log, const std::optional<Bound>& until) {
  Tape tape = Tape::towards(log, until);
  const auto engine = engine_for(tape);
  bool any = tape.start().has_value();
  while (auto entry = tape.next()) {
    restore(*engine, std::move(*entry));
    any = true;
  }
  if (!any) {
    tape.require_ticks();
  }
  return engine->save();
}

}  // namespace weir::debug
