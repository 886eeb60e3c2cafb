// Prints a message as JSON. Protobuf's own printer orders maps differently in each process.
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/timestamp.pb.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "codec/record.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"

namespace weir {
namespace {

namespace pb = google::protobuf;

// NOLINTBEGIN(misc-no-recursion): no schema holds itself, so the depth is bounded.
class JsonPrinter {
 public:
  JsonPrinter(const pb::Message& message, bool only_ascii) : only_ascii_(only_ascii) {
    put(message);
  }

  std::string take() && { return std::move(out_); }

 private:
  void put(const std::string& text) { out_ += json_string(text, only_ascii_); }

  /// In place of the last comma, if there is one.
  void close(char bracket) {
    if (out_.back() == ',') {
      out_.pop_back();
    }
    out_ += bracket;
  }

  /// Every map in the schemas is of text to text.
  void put_map(const pb::Message& message, const pb::FieldDescriptor* field) {
    const pb::Reflection& reflection = *message.GetReflection();
    const pb::Descriptor& type = *field->message_type();
    std::map<std::string, std::string> sorted;
    for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
      const pb::Message& entry = reflection.GetRepeatedMessage(message, field, index);
      sorted.emplace(entry.GetReflection()->GetString(entry, type.map_key()),
                     entry.GetReflection()->GetString(entry, type.map_value()));
    }
    out_ += '{';
    for (const auto& [key, value] : sorted) {
      put(key);
      out_ += ':';
      put(value);
      out_ += ',';
    }
    close('}');
  }

  /// Every list in the schemas is of text or of messages.
  void put_list(const pb::Message& message, const pb::FieldDescriptor* field) {
    const pb::Reflection& reflection = *message.GetReflection();
    out_ += '[';
    for (int index = 0; index < reflection.FieldSize(message, field); ++index) {
      field->message_type() != nullptr ? put(reflection.GetRepeatedMessage(message, field, index))
                                       : put(reflection.GetRepeatedString(message, field, index));
      out_ += ',';
    }
    close(']');
  }

  void put_single(const pb::Message& message, const pb::FieldDescriptor* field) {
    const pb::Reflection& reflection = *message.GetReflection();
    switch (field->cpp_type()) {
      case pb::FieldDescriptor::CPPTYPE_MESSAGE:
        put(reflection.GetMessage(message, field));
        break;
      case pb::FieldDescriptor::CPPTYPE_STRING:
        put(reflection.GetString(message, field));
        break;
      case pb::FieldDescriptor::CPPTYPE_INT32:
        out_ += std::to_string(reflection.GetInt32(message, field));
        break;
      case pb::FieldDescriptor::CPPTYPE_UINT64:  // As text, since a double cannot hold them all.
        put(std::to_string(reflection.GetUInt64(message, field)));
        break;
      case pb::FieldDescriptor::CPPTYPE_DOUBLE:
        out_ += nlohmann::json(reflection.GetDouble(message, field)).dump();
        break;
      case pb::FieldDescriptor::CPPTYPE_BOOL:
        out_ += reflection.GetBool(message, field) ? "true" : "false";
        break;
      case pb::FieldDescriptor::CPPTYPE_ENUM:
        put(reflection.GetEnum(message, field)->name());
        break;
      default:
        throw std::logic_error{field->full_name() + " is of a type that has no JSON form here"};
    }
  }

  void put(const pb::Message& message) {
    if (const auto* stamp = pb::DynamicCastToGenerated<pb::Timestamp>(&message)) {
      put(time_text(
          WallTime{std::chrono::seconds{stamp->seconds()} + Duration{stamp->nanos() / 1000}}));
      return;
    }
    std::vector<const pb::FieldDescriptor*> fields;
    message.GetReflection()->ListFields(message, &fields);
    out_ += '{';
    for (const pb::FieldDescriptor* field : fields) {
      put(field->name());
      out_ += ':';
      if (field->is_map()) {
        put_map(message, field);
      } else if (field->is_repeated()) {
        put_list(message, field);
      } else {
        put_single(message, field);
      }
      out_ += ',';
    }
    close('}');
  }

  bool only_ascii_;
  std::string out_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

/// Nearly all text needs no escape, and the library takes longer to start than that to check.
std::string json_string(std::string_view text, bool only_ascii) {
  if (std::ranges::all_of(
          text, [](char one) { return one >= ' ' && one <= '~' && one != '"' && one != '\\'; })) {
    return std::string{'"'}.append(text) += '"';
  }
  return nlohmann::json(text).dump(-1, ' ', only_ascii, nlohmann::json::error_handler_t::replace);
}

/// JSON itself escapes only the first 32 control characters.
std::string write_json(const pb::Message& message) {
  std::string text = JsonPrinter(message, false).take();
  return is_printable(text) ? text : JsonPrinter(message, true).take();
}

}  // namespace weir
