// The manual says what the code does: its examples work, and it leaves nothing out.
#include <fmt/core.h>

#include "codec/decision_codec.hpp"
#include "codec/journal_codec.hpp"
#include "codec/settings.hpp"
#include "codec/team_settings.hpp"
#include "codec/yaml_file.hpp"
#include "core/model/limits.hpp"
#include "tests/codec/support.hpp"
#include "weir/v1/decisions.pb.h"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

void check_described(const google::protobuf::Descriptor& type, const std::string& manual) {
  for (int index = 0; index < type.field_count(); ++index) {
    const google::protobuf::FieldDescriptor& field = *type.field(index);
    BOOST_CHECK_MESSAGE(manual.find('`' + field.name() + '`') != std::string::npos,
                        field.full_name() << " is not described");
    const google::protobuf::EnumDescriptor* values = field.enum_type();
    for (int value = 1; values != nullptr && value < values->value_count(); ++value) {
      BOOST_CHECK_MESSAGE(manual.find('`' + values->value(value)->name()) != std::string::npos,
                          values->value(value)->full_name() << " is not described");
    }
    if (field.message_type() != nullptr && !field.is_map() &&
        field.message_type()->file() == type.file()) {
      check_described(*field.message_type(), manual);
    }
  }
}

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) {
    text.insert(static_cast<std::size_t>(at), ",");
  }
  return text;
}

BOOST_AUTO_TEST_SUITE(manual)

BOOST_AUTO_TEST_CASE(the_protocols_examples_are_taken_and_written_as_shown) {
  std::istringstream lines{source_text("docs/protocol.md")};
  int events = 0;
  int decisions = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(R"({"id":)")) {
      const auto [header, decision] = decode_decision(line, Format::json);
      BOOST_TEST(encode_decision(header, decision, Format::json) == line);
      ++decisions;
    } else if (line.starts_with('{')) {
      accepted(line);
      ++events;
    }
  }
  BOOST_TEST(events >= v1::Event::descriptor()->oneof_decl(0)->field_count());
  BOOST_TEST(decisions >= v1::Decision::descriptor()->oneof_decl(0)->field_count());
}

BOOST_AUTO_TEST_CASE(the_protocol_names_every_field) {
  const std::string text = source_text("docs/protocol.md");
  check_described(*v1::Event::descriptor(), text);
  check_described(*v1::Decision::descriptor(), text);
}

BOOST_AUTO_TEST_CASE(every_setting_has_its_row) {
  const std::string text = source_text("docs/configuration.md");
  for (const Setting& setting : settings()) {
    const std::string usual = setting.get({});
    const std::string row =
        fmt::format("| `{}` | {} | {} | {} |", setting.key,
                    usual.empty() ? "None" : '`' + usual + '`', setting.bounds, setting.help);
    BOOST_CHECK_MESSAGE(text.find(row) != std::string::npos, "missing row: " << row);
  }
  for (const SettingOf<ServiceClass>& setting : service_class_settings()) {
    check_holds(text, fmt::format("\n| `{}` |", setting.key));
    check_holds(text, fmt::format("| {} | {} |", setting.bounds, setting.help));
  }
}

BOOST_AUTO_TEST_CASE(the_limits_are_those_of_the_code) {
  const std::string text = source_text("docs/limits.md");
  const std::vector<std::pair<std::string, std::uint64_t>> rows{
      {"line in a replay", limits::record_bytes},
      {"Nesting of JSON", limits::nesting},
      {"`run` or `pool`", limits::name_bytes},
      {"`ping`", limits::text_bytes},
      {"`spec`", limits::spec_bytes},
      {"or `resources`", limits::entries_per_list},
      {"usage in a sample", limits::quantity},
      {"in a sample, or for one task", limits::cards_per_node},
      {"own links", limits::links_per_node},
      {"card's path", limits::links_per_path},
      {"NIC, or for one task", limits::queues_per_card},
      {"Clusters in a shard", limits::clusters},
      {"Service classes", limits::service_classes},
      {"Pools, with the parents that they imply", limits::pools},
      {"Teams with a topic", most_teams},
      {"Levels of a pool's path", limits::pool_depth},
      {"or `spread`", limits::layout_rules},
      {"`peers` in a `place`", limits::peers},
      {"Tasks in a job", limits::tasks_per_job},
      {"that are remembered", limits::ended_runs},
      {"record of the journal", journal_chunk_bytes},
      {"The configuration", yaml_file_bytes}};
  for (const auto& [what, limit] : rows) {
    const std::string row = fmt::format("{} | {}", what, with_commas(limit));
    BOOST_CHECK_MESSAGE(text.find(row) != std::string::npos, "missing row: " << row);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir
