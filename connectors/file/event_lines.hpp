// Reads events from a file that holds one JSON object a line.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <variant>

#include "connectors/file/input_file.hpp"
#include "core/model/event.hpp"

namespace weir {

struct EventLine {
  std::uint64_t number = 0;
  std::variant<Event, Reject> content;
};

/// The next line that is not blank. `before_waiting` is as for InputFile::read_line.
std::optional<EventLine> read_event_line(InputFile& file,
                                         const std::function<void()>& before_waiting);

}  // namespace weir
