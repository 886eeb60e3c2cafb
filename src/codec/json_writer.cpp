// Prints a message as JSON. Protobuf's own printer orders maps differently in each process.
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "codec/record.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"

namespace weir {
namespace {

namespace pb = google::protobuf;
using OrderedJson = nlohmann::ordered_json;

// No schema holds itself, so the depth is bounded.
OrderedJson from_message(const pb::Message& message);

/// Every map in the schemas is of text to text.
OrderedJson from_map(const pb::Message& message, const pb::FieldDescriptor* field) {
  const pb::Reflection& reflection = *message.GetReflection();
  const pb::Descriptor& type = *field->message_type();
  std::map<std::string, std::string> sorted;
  for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
    const pb::Message& entry = reflection.GetRepeatedMessage(message, field, index);
    sorted.emplace(entry.GetReflection()->GetString(entry, type.map_key()),
                   entry.GetReflection()->GetString(entry, type.map_value()));
  }
  return sorted;
}

/// Every list in the schemas is of text or of messages.
OrderedJson from_list(const pb::Message& message, const pb::FieldDescriptor* field) {
  const pb::Reflection& reflection = *message.GetReflection();
  OrderedJson list = OrderedJson::array();
  for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
    list.push_back(field->message_type() != nullptr
                       ? from_message(reflection.GetRepeatedMessage(message, field, index))
                       : OrderedJson(reflection.GetRepeatedString(message, field, index)));
  }
  return list;
}

OrderedJson from_field(const pb::Message& message, const pb::FieldDescriptor* field) {
  if (field->is_repeated()) {
    return field->is_map() ? from_map(message, field) : from_list(message, field);
  }
  const pb::Reflection& reflection = *message.GetReflection();
  switch (field->cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return from_message(reflection.GetMessage(message, field));
    case pb::FieldDescriptor::CPPTYPE_STRING:
      return reflection.GetString(message, field);
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return reflection.GetInt32(message, field);
    case pb::FieldDescriptor::CPPTYPE_UINT64:  // As text, since a double cannot hold them all.
      return std::to_string(reflection.GetUInt64(message, field));
    case pb::FieldDescriptor::CPPTYPE_DOUBLE:
      return reflection.GetDouble(message, field);
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, field);
    case pb::FieldDescriptor::CPPTYPE_ENUM:
      return reflection.GetEnum(message, field)->name();
    default:
      throw std::logic_error{field->full_name() + " is of a type that has no JSON form here"};
  }
}

OrderedJson from_message(const pb::Message& message) {
  if (const auto* stamp = pb::DynamicCastToGenerated<pb::Timestamp>(&message)) {
    return time_text(
        WallTime{std::chrono::seconds{stamp->seconds()} + Duration{stamp->nanos() / 1000}});
  }
  std::vector<const pb::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  OrderedJson object = OrderedJson::object();
  object.get_ref<OrderedJson::object_t&>().reserve(fields.size());
  for (const pb::FieldDescriptor* field : fields) {
    object[field->name()] = from_field(message, field);
  }
  return object;
}

}  // namespace

std::string write_json(const pb::Message& message) {
  const OrderedJson json = from_message(message);
  const auto print = [&](bool only_ascii) {
    return json.dump(-1, ' ', only_ascii, OrderedJson::error_handler_t::replace);
  };
  // JSON itself escapes only the first 32 control characters.
  std::string text = print(false);
  return is_printable(text) ? text : print(true);
}

}  // namespace weir
