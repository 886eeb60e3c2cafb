// The service's loop: follow the journal, and while the shard is ours turn records into ticks.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>

#include "actors/engine.hpp"
#include "codec/config.hpp"
#include "runtime/audience.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// A tick takes no further record once it holds this many bytes of them.
inline constexpr std::size_t bytes_per_tick = std::size_t{16} * 1024 * 1024;

struct LivePorts {
  Source& source;
  Journal& journal;
  Clock& clock;
  Mandate& mandate;
  PolicySource& policy;
  /// Of a shadow: the journal of the shard that it watches, from which it takes its first state.
  JournalLog* watched = nullptr;
  /// Tests wrap this to make the engine fail.
  std::function<Outcome(Engine&, std::shared_ptr<const Tick>)> step = &Engine::step;
  Audience* audience = nullptr;
  Telemetry* telemetry = nullptr;
  Supervisor* supervisor = nullptr;
};

/// Serves one shard until asked to stop: as its owner while the mandate is held, and otherwise as
/// a standby. Throws JournalError if the journal cannot be restored, and EngineFailure if no event
/// is to blame.
void run_live(const Config& config, const LivePorts& ports, const std::stop_token& stop);

}  // namespace weir
