#include "codec/record.hpp"

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/stubs/logging.h>
#include <google/protobuf/unknown_field_set.h>

#include <google/protobuf/util/json_util.h>

#include <limits>
#include <map>
#include <memory>

#include "codec/field.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

namespace pb = google::protobuf;

/// Protobuf logs each string that is not UTF-8, so a producer could flood standard error.
void silence_protobuf() {
  [[maybe_unused]] static auto* const previous = pb::SetLogHandler(nullptr);
}

bool begins_like_json(std::string_view bytes) {
  const std::size_t first = bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  return first != std::string_view::npos && bytes[first] == '{';
}

/// The fields as they lie in the bytes, whatever the schema says of them.
bool split_fields(std::string_view bytes, pb::UnknownFieldSet& fields) {
  return fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

/// Refuses the first string that is not UTF-8. No schema holds itself, so the depth is bounded.
void check_strings(std::string_view bytes, const pb::Descriptor& type, const Field& owner) {
  pb::UnknownFieldSet fields;
  if (!split_fields(bytes, fields)) {
    return;
  }
  std::map<int, std::size_t> seen;
  for (int index = 0; index < fields.field_count(); ++index) {
    const pb::UnknownField& raw = fields.field(index);
    const pb::FieldDescriptor* known = type.FindFieldByNumber(raw.number());
    if (known == nullptr || raw.type() != pb::UnknownField::TYPE_LENGTH_DELIMITED) {
      continue;
    }
    const Field field = known->is_repeated() ? owner.item(known->name(), seen[raw.number()]++)
                                             : owner.member(known->name());
    if (known->message_type() != nullptr) {
      check_strings(raw.length_delimited(), *known->message_type(), field);
    } else if (!is_utf8(raw.length_delimited())) {
      field.refuse("is not valid UTF-8");
    }
  }
}

[[noreturn]] void explain_failure(std::string_view bytes, const pb::Descriptor& type) {
  const Field record;
  check_strings(bytes, type, record);
  if (begins_like_json(bytes)) {
    record.refuse("this looks like JSON, but kafka.format is protobuf");
  }
  record.refuse(
      fmt::format("not a Protobuf {}: it is cut short, or of another schema", type.full_name()));
}

/// The parser keeps only the last member of a oneof, and passes over those of a later schema.
void check_one_payload(std::string_view bytes, const pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  const pb::Reflection& reflection = *message.GetReflection();
  const pb::FieldDescriptor* payload =
      reflection.GetOneofFieldDescriptor(message, type.oneof_decl(0));
  if (payload == nullptr) {
    if (const pb::UnknownFieldSet& unknown = reflection.GetUnknownFields(message);
        !unknown.empty()) {
      Field{}.refuse(fmt::format("field {} is no payload of {} that this version of Weir knows",
                                 unknown.field(0).number(), type.full_name()));
    }
    return;
  }
  pb::UnknownFieldSet fields;
  // Where the parser dropped nothing, the message is as long as the bytes.
  if (message.ByteSizeLong() == bytes.size() || !split_fields(bytes, fields)) {
    return;
  }
  int payloads = 0;
  for (int index = 0; index < fields.field_count(); ++index) {
    const pb::FieldDescriptor* known = type.FindFieldByNumber(fields.field(index).number());
    if (known != nullptr && known->containing_oneof() != nullptr && ++payloads > 1) {
      Field{known->name()}.refuse("a record has one payload; send each in a record of its own");
    }
  }
}

bool is_protobuf_with_payload(std::string_view bytes, const pb::Message& like) {
  const std::unique_ptr<pb::Message> message{like.New()};
  return parse_protobuf(bytes, *message) &&
         message->GetReflection()->HasOneof(*message, message->GetDescriptor()->oneof_decl(0));
}

}  // namespace

void read_record(std::string_view bytes, Format format, pb::Message& message) {
  if (format == Format::protobuf) {
    if (!parse_protobuf(bytes, message)) {
      explain_failure(bytes, *message.GetDescriptor());
    }
    check_one_payload(bytes, message);
    return;
  }
  try {
    read_json(bytes, message);
  } catch (const BadField&) {
    if (is_protobuf_with_payload(bytes, message)) {
      Field{}.refuse("this looks like Protobuf, but kafka.format is json");
    }
    throw;
  }
}

void read_later_json(std::string_view text, pb::Message& message) {
  silence_protobuf();
  pb::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  const auto status = pb::util::JsonStringToMessage({text.data(), text.size()}, &message, options);
  if (!status.ok()) {
    const std::string cause{status.message()};
    Field{}.refuse(fmt::format("not JSON of the right form: {}",
                               printable(cause.substr(0, cause.find('\n')), limits::name_bytes)));
  }
}

bool parse_protobuf(std::string_view bytes, pb::Message& message) {
  silence_protobuf();
  return bytes.size() <= std::numeric_limits<int>::max() &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

std::string write_record(const pb::Message& message, Format format) {
  if (format == Format::json) {
    return write_json(message);
  }
  silence_protobuf();
  std::string bytes(message.ByteSizeLong(), '\0');
  pb::io::ArrayOutputStream array{bytes.data(), static_cast<int>(bytes.size())};
  pb::io::CodedOutputStream stream{&array};
  stream.SetSerializationDeterministic(true);
  message.SerializeWithCachedSizes(&stream);
  stream.Trim();
  return bytes;
}

}  // namespace weir
