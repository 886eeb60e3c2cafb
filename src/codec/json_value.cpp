#include "codec/json_value.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include <cmath>
#include <limits>

#include "codec/quantity.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"

namespace weir {
namespace {

namespace pb = google::protobuf;

/// The reader knows the path, and adds it to what is thrown here.
constexpr Field here;

[[noreturn]] void refuse_kind(const JsonScalar& value, const pb::FieldDescriptor& field) {
  here.refuse(fmt::format(
      "expected {}, not {}", expected_value(field),
      value.kind == ScalarKind::text ? in_quotes(value.text) : printable(value.text, 40)));
}

std::string to_string(const JsonScalar& value, const pb::FieldDescriptor& field) {
  // Whoever writes "error":0 or "error":false means that there is none, and not the text "0".
  if (value.kind != ScalarKind::text && field.name() == "error") {
    here.refuse("expected text that says what went wrong; leave it out if nothing did");
  }
  if (value.kind == ScalarKind::boolean) {
    refuse_kind(value, field);
  }
  return std::string{value.text};
}

/// Protobuf's JSON mapping allows any number to be typed as text.
double to_double(const JsonScalar& value, const pb::FieldDescriptor& field) {
  double number = 0;
  if (absl::SimpleAtod({value.text.data(), value.text.size()}, &number)) {
    return number;
  }
  if (value.kind == ScalarKind::text) {
    if (field.name().ends_with("_bps")) {
      return parse_rate(value.text, here).real();
    }
    if (field.name() == "memory" || field.name().ends_with("_bytes")) {
      return parse_bytes(value.text, here).real();
    }
    if (field.name() == "cpu") {
      return parse_milli(value.text, here).real() / 1000;
    }
  }
  refuse_kind(value, field);
}

std::int32_t to_int32(const JsonScalar& value, const pb::FieldDescriptor& field) {
  const double number = to_double(value, field);
  if (number != std::trunc(number)) {
    refuse_kind(value, field);
  }
  using Range = std::numeric_limits<std::int32_t>;
  if (number < Range::min() || number > Range::max()) {
    here.refuse(printable(value.text, 40) + " does not fit in 32 bits");
  }
  return static_cast<std::int32_t>(number);
}

std::uint64_t to_uint64(const JsonScalar& value, const pb::FieldDescriptor& field) {
  std::uint64_t number = 0;
  if (!absl::SimpleAtoi({value.text.data(), value.text.size()}, &number)) {
    refuse_kind(value, field);
  }
  return number;
}

const pb::EnumValueDescriptor* to_enum(const JsonScalar& value, const pb::FieldDescriptor& field) {
  const auto* found = field.enum_type()->FindValueByName(std::string{value.text});
  if (found == nullptr) {
    here.refuse(in_quotes(value.text) + " is unknown");
  }
  return found;
}

void store_single(const JsonScalar& value, pb::Message& message, const pb::FieldDescriptor& field) {
  const pb::Reflection& reflection = *message.GetReflection();
  const pb::FieldDescriptor::CppType type = field.cpp_type();
  if (type == pb::FieldDescriptor::CPPTYPE_STRING) {
    reflection.SetString(&message, &field, to_string(value, field));
  } else if (type == pb::FieldDescriptor::CPPTYPE_DOUBLE) {
    reflection.SetDouble(&message, &field, to_double(value, field));
  } else if (type == pb::FieldDescriptor::CPPTYPE_INT32) {
    reflection.SetInt32(&message, &field, to_int32(value, field));
  } else if (type == pb::FieldDescriptor::CPPTYPE_UINT64) {
    reflection.SetUInt64(&message, &field, to_uint64(value, field));
  } else if (type == pb::FieldDescriptor::CPPTYPE_ENUM) {
    reflection.SetEnum(&message, &field, to_enum(value, field));
  } else if (type == pb::FieldDescriptor::CPPTYPE_BOOL && value.kind == ScalarKind::boolean) {
    reflection.SetBool(&message, &field, value.text == "true");
  } else if (is_timestamp(field)) {
    pb::Message* stamp = reflection.MutableMessage(&message, &field);
    write_time(parse_time(value.text, here), *pb::DynamicCastToGenerated<pb::Timestamp>(stamp));
  } else {
    refuse_kind(value, field);
  }
}

}  // namespace

void store_scalar(const JsonScalar& value, pb::Message& message, const pb::FieldDescriptor& field) {
  if (!field.is_repeated()) {
    store_single(value, message, field);
  } else if (field.cpp_type() == pb::FieldDescriptor::CPPTYPE_STRING) {
    message.GetReflection()->AddString(&message, &field, to_string(value, field));
  } else {
    refuse_kind(value, field);
  }
}

std::string_view expected_value(const pb::FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return is_timestamp(field) ? "an RFC 3339 time" : "an object";
    case pb::FieldDescriptor::CPPTYPE_STRING:
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return "text";
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return "true or false";
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return "a number";
    default:
      return "a whole number";
  }
}

bool is_timestamp(const pb::FieldDescriptor& field) {
  return field.message_type() != nullptr &&
         field.message_type()->well_known_type() == pb::Descriptor::WELLKNOWNTYPE_TIMESTAMP;
}

}  // namespace weir
