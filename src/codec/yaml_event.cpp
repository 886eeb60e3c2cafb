#include "codec/yaml_event.hpp"

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <map>

#include "codec/config_walk.hpp"
#include "codec/event_codec.hpp"
#include "codec/json_value.hpp"
#include "codec/record.hpp"
#include "codec/text.hpp"
#include "codec/yaml_file.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

namespace pb = google::protobuf;

/// YAML's values have no types but those that the schema gives them.
class YamlEventReader {
 public:
  explicit YamlEventReader(ConfigWalk& walk) : walk_{&walk} {}

  std::string read(const ConfigEntry& map, const v1::Event& event, pb::Message& payload) {
    const std::size_t faults = walk_->faults();
    read_message(map, payload);
    std::string json = write_json(event);
    if (walk_->faults() > faults) {
      return json;
    }
    const auto decoded = decode_event(json, Format::json);
    if (const auto* reject = std::get_if<Reject>(&decoded)) {
      const std::size_t dot = reject->field.find('.');
      const std::string path = dot == std::string::npos ? "" : reject->field.substr(dot + 1);
      const std::string key = map.key + (map.key.empty() || path.empty() ? "" : ".") + path;
      const auto known = lines_.find(key);
      walk_->note(known != lines_.end() ? known->second : map.line, key, reject->message);
    }
    return json;
  }

 private:
  // No schema holds itself, so the depth is bounded.
  void read_message(const ConfigEntry& map, pb::Message& message) {
    const pb::Descriptor& type = *message.GetDescriptor();
    for (const ConfigEntry& entry : walk_->entries_of(map)) {
      const pb::FieldDescriptor* field = type.FindFieldByName(entry.name);
      field = field != nullptr ? field : type.FindFieldByCamelcaseName(entry.name);
      lines_[entry.key] = entry.line;
      if (field == nullptr) {
        walk_->note(entry.line, entry.key, unknown_field(entry.name, type));
      } else if (field->is_map()) {
        read_map(entry, message, *field);
      } else if (field->is_repeated() && !entry.value.IsScalar()) {
        for (const ConfigEntry& item :
             walk_->items_of(entry, yaml_file_bytes, "each item begins with '- '")) {
          lines_[item.key] = item.line;
          read_value(item, message, *field);
        }
      } else {
        read_value(entry, message, *field);
      }
    }
  }

  static std::string unknown_field(const std::string& name, const pb::Descriptor& type) {
    if (name == "name" && type.FindFieldByName("job") != nullptr) {
      return "unknown key; a job's name is given as 'job'";
    }
    std::vector<std::string_view> known;
    for (int index = 0; index < type.field_count(); ++index) {
      known.emplace_back(type.field(index)->name());
    }
    return "unknown key; " + suggestion(name, known);
  }

  void read_map(const ConfigEntry& map, pb::Message& message, const pb::FieldDescriptor& field) {
    for (const ConfigEntry& entry : walk_->entries_of(map, "/")) {
      pb::Message& pair = *message.GetReflection()->AddMessage(&message, &field);
      pair.GetReflection()->SetString(&pair, field.message_type()->map_key(), entry.name);
      lines_[entry.key] = entry.line;
      read_value(entry, pair, *field.message_type()->map_value());
    }
  }

  void read_value(const ConfigEntry& entry, pb::Message& message,
                  const pb::FieldDescriptor& field) {
    if (field.message_type() != nullptr && !is_timestamp(field)) {
      const pb::Reflection& reflection = *message.GetReflection();
      read_message(entry, field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                              : *reflection.MutableMessage(&message, &field));
      return;
    }
    walk_->attempt(entry, [&] {
      const std::string text = single_value(entry.value);
      if (!is_utf8(text)) {
        Field{}.refuse("is not valid UTF-8; save the file as UTF-8");
      }
      bool flag = false;
      const bool is_flag = field.cpp_type() == pb::FieldDescriptor::CPPTYPE_BOOL &&
                           YAML::convert<bool>::decode(entry.value, flag);
      store_scalar(is_flag ? JsonScalar{ScalarKind::boolean, flag ? "true" : "false"}
                           : JsonScalar{ScalarKind::text, text},
                   message, field);
    });
  }

  ConfigWalk* walk_;
  std::map<std::string, int> lines_;  // By key.
};

}  // namespace

std::string read_yaml_submit(const ConfigEntry& job, ConfigWalk& walk) {
  v1::Event event;
  return YamlEventReader{walk}.read(job, event, *event.mutable_submit());
}

std::optional<NodeSpec> read_yaml_node(const ConfigEntry& node, const std::string& usual_name,
                                       ConfigWalk& walk) {
  v1::Event event;
  event.mutable_node()->set_name(usual_name);
  const auto decoded =
      decode_event(YamlEventReader{walk}.read(node, event, *event.mutable_node()), Format::json);
  const auto* taken = std::get_if<Event>(&decoded);
  return taken != nullptr ? std::optional{*std::get<SetNode>(taken->payload).node} : std::nullopt;
}

}  // namespace weir
