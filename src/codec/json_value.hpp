// Stores one JSON scalar in a field of a message.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codec/field.hpp"

namespace google::protobuf {
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace weir {

enum class ScalarKind : std::uint8_t { text, number, boolean };

struct JsonScalar {
  ScalarKind kind = ScalarKind::text;
  std::string_view text;  // A number as it was typed, so that a quantity stays exact.
};

/// Sets the field, or appends to it if it is a list. Throws BadField.
void store_scalar(const JsonScalar& value, google::protobuf::Message& message,
                  const google::protobuf::FieldDescriptor& field);

/// What one value of the field looks like in JSON: "text", "an object".
std::string_view expected_value(const google::protobuf::FieldDescriptor& field);

bool is_timestamp(const google::protobuf::FieldDescriptor& field);

}  // namespace weir
