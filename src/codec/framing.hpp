// The header that Confluent's Schema Registry clients put before a record: a zero byte, the
// schema's id in four, and for Protobuf the message's place in its file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codec/event_codec.hpp"

namespace weir {

/// No bare record begins with a zero byte, in either format.
inline bool is_framed(std::string_view bytes) {
  return bytes.starts_with('\0');
}

/// The message itself. The id is not looked up. Throws BadField.
std::string_view without_framing(std::string_view bytes, Format format);

/// For the first message of a schema file, as Event and Decision are.
std::string framing_header(std::int32_t schema_id, Format format);

}  // namespace weir
