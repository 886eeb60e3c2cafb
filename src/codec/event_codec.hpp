// Events from and to the bytes of a record. All validation of single events happens here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "core/model/decision.hpp"
#include "core/model/event.hpp"

namespace weir {

enum class Format : std::uint8_t { protobuf, json };

/// Never throws on bad input. A Reject holds only valid UTF-8 of bounded length, and the caller
/// fills in its origin.
std::variant<Event, Reject> decode_event(std::string_view bytes, Format format);

/// JSON is one line, with no line break at its end. No record holds an event's `scope`.
std::string encode_event(const Event& event, Format format);

/// As events.proto names it: "node_removed". Empty where there is none.
std::string payload_name(const Event& event);

}  // namespace weir
