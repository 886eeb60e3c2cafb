// Standard output, where a write that fails is an error: results are never lost in silence.
#pragma once

#include <string_view>

namespace weir {

/// Buffered. Throws std::system_error.
void write_line(std::string_view text);

/// Throws std::system_error.
void flush_output();

}  // namespace weir
