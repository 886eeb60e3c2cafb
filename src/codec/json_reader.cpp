// Reads JSON into a message in one pass. Protobuf's own parser names no exact path, lets repeated
// keys through, and refuses a quantity that is typed as a number.
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <bitset>
#include <nlohmann/json.hpp>
#include <vector>

#include "codec/json_value.hpp"
#include "codec/record.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

namespace pb = google::protobuf;
using Json = nlohmann::json;

/// An object or a list that is still open.
struct Frame {
  enum class Role : std::uint8_t { message, map, list, ignored };

  Role role = Role::ignored;
  pb::Message* message = nullptr;              // Being filled; or the owner of the map or list.
  const pb::FieldDescriptor* field = nullptr;  // Takes the next value; null to drop that.
  bool has_key = false;                        // Between a key and the end of its value.
  std::string key;
  std::size_t index = 0;  // Of a list's next item.
  std::bitset<64> fields_seen;
  absl::flat_hash_set<std::string> keys_seen;
};
using Role = Frame::Role;

[[noreturn]] void refuse(const std::string& cause) {
  Field{}.refuse(cause);
}

const pb::FieldDescriptor& field_named(const pb::Descriptor& type, const std::string& name) {
  const pb::FieldDescriptor* field = type.FindFieldByName(name);
  if (field == nullptr) {
    field = type.FindFieldByCamelcaseName(name);  // As Protobuf's printers spell it by default.
  }
  if (field == nullptr) {
    if (type.field_count() == 0) {
      refuse("unknown field; this payload has none, and is written as {}");
    }
    std::vector<std::string_view> known;
    known.reserve(static_cast<std::size_t>(type.field_count()));
    for (int index = 0; index < type.field_count(); ++index) {
      known.emplace_back(type.field(index)->name());
    }
    refuse("unknown field; " + suggestion(name, known));
  }
  return *field;
}

std::string_view expected(const Frame& frame) {
  if (frame.role == Role::map) {
    return "text, a number, true or false";
  }
  if (frame.role == Role::message && frame.field->is_repeated()) {
    return frame.field->is_map() ? "an object" : "a list";
  }
  return expected_value(*frame.field);
}

void check_only_payload(const Frame& frame) {
  const pb::OneofDescriptor* choice = frame.field->real_containing_oneof();
  if (choice == nullptr) {
    return;
  }
  if (const auto* other =
          frame.message->GetReflection()->GetOneofFieldDescriptor(*frame.message, choice)) {
    refuse(
        fmt::format("a record has one payload, and this one has '{}' too; send each in a "
                    "record of its own",
                    other->name()));
  }
}

void take_key(Frame& frame) {
  if (frame.role == Role::map && !frame.keys_seen.insert(frame.key).second) {
    refuse("is given twice");
  }
  if (frame.role == Role::message) {
    frame.field = nullptr;
    const pb::FieldDescriptor& field = field_named(*frame.message->GetDescriptor(), frame.key);
    const auto bit = static_cast<std::size_t>(field.index());
    if (frame.fields_seen.test(bit)) {
      refuse("is given twice");
    }
    frame.fields_seen.set(bit);
    frame.field = &field;
  }
}

void take_scalar(const Frame& frame, const JsonScalar& value) {
  if (frame.role == Role::map) {
    const pb::Descriptor& type = *frame.field->message_type();
    pb::Message* entry = frame.message->GetReflection()->AddMessage(frame.message, frame.field);
    entry->GetReflection()->SetString(entry, type.map_key(), frame.key);
    entry->GetReflection()->SetString(entry, type.map_value(), std::string{value.text});
    return;
  }
  if (frame.role == Role::message && frame.field->is_repeated()) {
    refuse(fmt::format("expected {}, not {}", expected(frame), in_quotes(value.text)));
  }
  check_only_payload(frame);
  store_scalar(value, *frame.message, *frame.field);
}

Frame open_object(const Frame& frame) {
  const pb::Reflection& reflection = *frame.message->GetReflection();
  const pb::FieldDescriptor* field = frame.field;
  const bool holds_objects = field->message_type() != nullptr && !is_timestamp(*field);
  if (holds_objects && frame.role == Role::list) {
    return {.role = Role::message, .message = reflection.AddMessage(frame.message, field)};
  }
  if (frame.role == Role::message && field->is_map()) {
    return {.role = Role::map, .message = frame.message, .field = field};
  }
  if (!holds_objects || field->is_repeated()) {
    refuse(fmt::format("expected {}, not an object", expected(frame)));
  }
  check_only_payload(frame);
  return {.role = Role::message, .message = reflection.MutableMessage(frame.message, field)};
}

Frame open_list(const Frame& frame) {
  if (frame.role != Role::message || !frame.field->is_repeated() || frame.field->is_map()) {
    refuse(fmt::format("expected {}, not a list", expected(frame)));
  }
  return {.role = Role::list, .message = frame.message, .field = frame.field};
}

/// `position` counts the bytes read, the offending one included.
std::string syntax_fault(std::string_view text, std::size_t position, std::string_view reported) {
  const std::string_view rest = text.substr(std::clamp<std::size_t>(position, 1, text.size()) - 1);
  if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
    return "NaN and Infinity are not JSON; leave out what is not known";
  }
  // The library's message reads "[id] where - cause; last read: 'input'; expected ...".
  const std::size_t dash = reported.find(" - ");
  reported.remove_prefix(dash != std::string_view::npos ? dash + 3 : reported.find("] ") + 2);
  return fmt::format("not valid JSON at byte {}: {}", position,
                     printable(reported.substr(0, reported.find("; last read")), 200));
}

/// Takes the events of nlohmann's SAX parser. After a fault it reads on, so that the reject can
/// name the job wherever in the record that stands.
class Reader {
 public:
  Reader(std::string_view text, pb::Message& root) : text_{text}, root_{&root} {
    frames_.reserve(4);
  }

  [[nodiscard]] const std::optional<BadField>& fault() const { return fault_; }

  bool null() {
    // In a message, null stands for an absent field.
    take("null", [](const Frame& frame) {
      if (frame.role != Role::message) {
        refuse(fmt::format("expected {}, not null", expected(frame)));
      }
    });
    return end_value();
  }
  bool boolean(bool value) { return scalar({ScalarKind::boolean, value ? "true" : "false"}); }
  bool number_integer(std::int64_t value) {
    return scalar({ScalarKind::number, std::to_string(value)});
  }
  bool number_unsigned(std::uint64_t value) {
    return scalar({ScalarKind::number, std::to_string(value)});
  }
  bool number_float(double /*value*/, const std::string& typed) {
    return scalar({ScalarKind::number, typed});
  }
  bool string(const std::string& value) { return scalar({ScalarKind::text, value}); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }  // Text holds none.

  bool start_object(std::size_t /*size*/) {
    if (frames_.empty()) {
      frames_.push_back({.role = Role::message, .message = root_});
      return true;
    }
    return open("an object", open_object);
  }
  bool start_array(std::size_t /*size*/) { return open("a list", open_list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    Frame& frame = frames_.back();
    frame.key = name;
    frame.has_key = true;
    attempt([&] { take_key(frame); });
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) {
    fault_.emplace(path(), syntax_fault(text_, position, error.what()));
    return false;
  }

 private:
  [[nodiscard]] std::string path() const {
    std::string text;
    for (const Frame& frame : frames_) {
      if (frame.role == Role::list) {
        text += fmt::format("[{}]", frame.index);
      } else if (frame.role != Role::ignored && frame.has_key) {
        text += (text.empty() ? "" : ".") + printable(frame.key, limits::name_bytes);
      }
    }
    return text;
  }

  template <typename Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const BadField& bad) {
      ++faults_;
      if (!fault_) {
        fault_.emplace(path(), bad.what());
      }
    }
  }

  /// Hands a value to the innermost frame, if that has a field for it.
  template <typename Step>
  void take(std::string_view found, Step step) {
    attempt([&] {
      if (frames_.empty()) {
        refuse(fmt::format("expected one JSON object, not {}", found));
      }
      if (frames_.back().field != nullptr) {
        step(frames_.back());
      }
    });
  }

  bool scalar(const JsonScalar& value) {
    take("a bare value", [&](const Frame& frame) { take_scalar(frame, value); });
    return end_value();
  }

  bool open(std::string_view found, Frame (&opener)(const Frame&)) {
    if (frames_.size() >= limits::nesting) {
      fault_.emplace(path(),
                     fmt::format("nesting is deeper than the limit of {}", limits::nesting));
      return false;
    }
    Frame inner;
    take(found, [&](const Frame& frame) { inner = opener(frame); });
    frames_.push_back(std::move(inner));
    return true;
  }

  bool close() {
    frames_.pop_back();
    return end_value();
  }

  bool end_value() {
    if (!frames_.empty()) {
      frames_.back().has_key = false;
      ++frames_.back().index;
    }
    return faults_ < most_faults;
  }

  /// Each costs an exception, and a record can hold a hundred thousand.
  static constexpr int most_faults = 16;

  std::string_view text_;
  pb::Message* root_;
  std::vector<Frame> frames_;
  std::optional<BadField> fault_;
  int faults_ = 0;
};

}  // namespace

void read_json(std::string_view text, pb::Message& message) {
  if (text.empty()) {
    refuse("the record is empty");
  }
  // The parser would take it for the end, and drop what follows.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    refuse(fmt::format("not valid JSON at byte {}: a zero byte; JSON must be UTF-8", zero + 1));
  }
  Reader reader{text, message};
  Json::sax_parse(text, &reader);
  if (const std::optional<BadField>& fault = reader.fault()) {
    throw BadField{*fault};
  }
}

}  // namespace weir
