#include "debug/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir::debug {

std::optional<std::string> Verifier::difference(const JournalEntry& entry) {
  const Outcome outcome = engine_->step(std::make_shared<const Tick>(entry.tick));
  const std::string tick = to_text(stamp_of(entry.tick));
  if (!outcome.refused.empty()) {
    const RefusedEvent& refused = outcome.refused.front();
    return fmt::format("{} differs: its event {} was accepted, and is now refused: {}: {}", tick,
                       refused.index + 1, refused.field,
                       printable(refused.message, limits::text_bytes));
  }
  const auto [then, now] = std::ranges::mismatch(entry.effects, outcome.effects, same_effect);
  if (then == entry.effects.end() && now == outcome.effects.end()) {
    return std::nullopt;
  }
  return fmt::format(
      "{} differs, at its effect {}\n  recorded by Weir {}: {}\n  decided now by Weir {}: {}", tick,
      then - entry.effects.begin() + 1, printable(entry.engine_version, limits::text_bytes),
      then != entry.effects.end() ? effect_text(*then) : "nothing more", WEIR_VERSION,
      now != outcome.effects.end() ? effect_text(*now) : "nothing more");
}

}  // namespace weir::debug
