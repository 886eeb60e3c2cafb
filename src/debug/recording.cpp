#include "debug/recording.hpp"

#include <algorithm>

namespace weir::debug {

void copy_tape(Tape& tape, const std::function<void(std::string_view chunk)>& append) {
  if (std::optional<Snapshot> snapshot = tape.start()) {
    snapshot->position = 0;
    snapshot->earlier.clear();
    std::ranges::for_each(encode_snapshot(*snapshot), append);
  }
  while (auto entry = tape.next()) {
    entry->base = 0;
    std::ranges::for_each(encode_journal_entry(*entry), append);
  }
  tape.require_ticks();
}

}  // namespace weir::debug
