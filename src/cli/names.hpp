// The names that a shell may complete, from a running Weir.
#pragma once

#include <string>
#include <vector>

namespace weir {

/// Of the `jobs` or the `nodes` that hold `part`. None where no server answers within a second.
std::vector<std::string> names_to_complete(const std::string& kind, const std::string& part);

}  // namespace weir
