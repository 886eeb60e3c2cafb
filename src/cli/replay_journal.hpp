// `weir replay --journal`: the replay debugger.
#pragma once

#include "cli/replay.hpp"

namespace weir {

/// Returns 1 if a tick differs under `--verify`.
int replay_journal(const ReplayOptions& options);

}  // namespace weir
