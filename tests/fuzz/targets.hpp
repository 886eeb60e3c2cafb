// One fuzz target for each parser of Weir's own.
#pragma once

#include <map>
#include <string_view>

namespace weir::fuzz {

/// Returns whether the parser accepted the bytes. Throws, or crashes, only for a fault in Weir.
using Target = bool (*)(std::string_view bytes);

const std::map<std::string_view, Target>& targets();

}  // namespace weir::fuzz
