// Protobuf messages from and to the bytes of a record, in either format.
#pragma once

#include <string>
#include <string_view>

#include "codec/event_codec.hpp"

namespace google::protobuf {
class Message;
}

namespace weir {

// The readers throw BadField, and leave in the message what they could read.
void read_record(std::string_view bytes, Format format, google::protobuf::Message& message);
/// Protobuf's JSON mapping, but strict about repeats, and with numbers allowed in place of text.
void read_json(std::string_view text, google::protobuf::Message& message);

/// Protobuf's own JSON mapping, which passes over what a later schema has added.
void read_later_json(std::string_view text, google::protobuf::Message& message);

/// Says nothing on standard error.
[[nodiscard]] bool parse_protobuf(std::string_view bytes, google::protobuf::Message& message);

// Fields are written in the order of their numbers, and maps in the order of their keys.
std::string write_record(const google::protobuf::Message& message, Format format);
std::string write_json(const google::protobuf::Message& message);

}  // namespace weir
