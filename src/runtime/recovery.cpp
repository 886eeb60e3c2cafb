#include "runtime/recovery.hpp"

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <utility>

namespace weir {

void Recovery::read(std::string_view chunk) {
  std::optional<JournalEntry> entry = reader_.read(chunk);
  if (!entry) {
    return;
  }
  const Tick& tick = entry->tick;
  if (tick.number != end_.tick + 1) {
    throw JournalError(
        fmt::format("the journal holds tick {} where tick {} belongs", tick.number, end_.tick + 1));
  }
  if (tick.epoch < end_.epoch) {
    throw JournalError(fmt::format("tick {} of the journal has epoch {}, after epoch {}",
                                   tick.number, tick.epoch, end_.epoch));
  }
  end_ = {tick.number, tick.epoch, tick.now, std::move(entry->positions)};
  engine_.restore(std::make_shared<const Tick>(std::move(entry->tick)), std::move(entry->effects));
}

JournalEnd Recovery::finish() const {
  if (reader_.incomplete()) {
    throw JournalError(fmt::format("the journal ends in the middle of tick {}", end_.tick + 1));
  }
  return end_;
}

}  // namespace weir
