// `weir simulate` on the 2025 trace: elastic pools beside fixed quotas.
#pragma once

#include <string>
#include <string_view>

#include "cli/simulate.hpp"

namespace weir {

/// `text` is the instance list, and `file` its name.
int simulate_sharing(const SimulateOptions& options, const std::string& file,
                     std::string_view text);

}  // namespace weir
