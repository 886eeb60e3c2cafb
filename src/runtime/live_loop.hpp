// The service's loop: restore from the journal, then turn records into committed ticks.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>

#include "actors/engine.hpp"
#include "codec/config.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// A tick takes no further record once it holds this many bytes of them.
inline constexpr std::size_t bytes_per_tick = std::size_t{16} * 1024 * 1024;

struct LivePorts {
  Source& source;
  Journal& journal;
  Clock& clock;
  /// Tests wrap this to make the engine fail.
  std::function<Outcome(Engine&, std::shared_ptr<const Tick>)> step = &Engine::step;
};

/// Owns the shard until asked to stop. Throws Fenced when another process takes it over,
/// JournalError if the journal cannot be restored, and EngineFailure if no event is to blame.
void run_live(const Config& config, const LivePorts& ports, const std::stop_token& stop);

}  // namespace weir
