// Rebuilds an engine from the journal's chunks, by applying effects and deciding nothing.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "actors/engine.hpp"
#include "codec/journal_codec.hpp"

namespace weir {

/// Where the journal leaves off. All zero for an empty one.
struct JournalEnd {
  std::uint64_t tick = 0;
  std::uint64_t epoch = 0;
  Moment now;
  std::vector<InputPosition> positions;
};

class Recovery {
 public:
  explicit Recovery(Engine& engine) : engine_(engine) {}

  /// Throws JournalError on a damaged chunk, and on a tick that does not follow the one before.
  void read(std::string_view chunk);

  /// Throws JournalError if the chunks ended in the middle of a tick.
  [[nodiscard]] JournalEnd finish() const;

 private:
  Engine& engine_;
  JournalReader reader_;
  JournalEnd end_;
};

}  // namespace weir
