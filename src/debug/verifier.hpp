// Decides a journal's ticks anew, and compares every effect with the recorded one.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "debug/tape.hpp"

namespace weir::debug {

class Verifier {
 public:
  Verifier(const Tape& tape, unsigned threads) : engine_(engine_for(tape, threads)) {}

  /// Takes every tick, in order. Returns how it differs, if it does; later ticks then prove
  /// nothing.
  std::optional<std::string> difference(const JournalEntry& entry);
  Engine& engine() { return *engine_; }

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace weir::debug
