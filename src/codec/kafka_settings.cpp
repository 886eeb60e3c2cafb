#include "codec/kafka_settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>
#include <vector>

#include "codec/field.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

/// Kafka allows a topic's name 249 characters.
constexpr std::size_t prefix_bytes = 200;
constexpr std::size_t part_bytes = 32;
constexpr std::size_t most_shards = 64;

struct OwnedProperty {
  std::string_view name;
  std::string_view why;
};

constexpr std::string_view use_brokers = "use kafka.brokers";
constexpr std::string_view commits_offsets = "offsets are committed with each tick's transaction";
constexpr std::string_view needs_all_acks = "transactions need idempotence and every replica's ack";
constexpr std::string_view shares_shards = "the group that shares the shards out depends on it";

constexpr auto owned_properties = std::to_array<OwnedProperty>({
    {"bootstrap.servers", use_brokers},
    {"metadata.broker.list", use_brokers},
    {"transactional.id", "it follows from kafka.prefix, and fences the shard's previous owner"},
    {"group.id", "it follows from kafka.prefix, and names the offsets that lag monitors read"},
    {"group.instance.id", shares_shards},
    {"group.protocol", shares_shards},
    {"partition.assignment.strategy", shares_shards},
    {"group.protocol.type", shares_shards},
    {"enabled_events", shares_shards},
    {"isolation.level", "reading an aborted record would restore a tick that never happened"},
    {"enable.auto.commit", commits_offsets},
    {"auto.commit.enable", commits_offsets},
    {"enable.auto.offset.store", commits_offsets},
    {"auto.offset.reset", "positions come from the journal, and expired input must be reported"},
    {"enable.partition.eof", "it tells Weir when an input is caught up"},
    {"allow.auto.create.topics", "a topic that the broker made would let the journal expire"},
    {"delivery.report.only.error", "it needs the report of every record that it sends"},
    {"enable.idempotence", needs_all_acks},
    {"acks", needs_all_acks},
    {"request.required.acks", needs_all_acks},
});

/// librdkafka takes "host", "host:port" and "[v6]:port", each with or without "protocol://".
bool is_broker_address(std::string_view address) {
  if (const std::size_t scheme = address.find("://"); scheme != std::string_view::npos) {
    address.remove_prefix(scheme + 3);
  }
  const std::size_t colon = address.rfind(':');
  if (colon != std::string_view::npos && !address.ends_with(']')) {
    int port = 0;
    if (!absl::SimpleAtoi(std::string{address.substr(colon + 1)}, &port) || port < 1 ||
        port > 65535) {
      return false;
    }
    address = address.substr(0, colon);
  }
  const bool is_ipv6 = address.starts_with('[') && address.ends_with(']') && is_printable(address);
  return is_ipv6 || (!address.empty() && leading_word(address) == address);
}

/// Kafka takes '.' and '_' for the same letter when it compares the names of topics.
bool is_topic_part(std::string_view name) {
  return !name.empty() && name.size() <= part_bytes && leading_word(name) == name &&
         name.find_first_of("._") == std::string_view::npos;
}

}  // namespace

std::string parse_brokers(std::string_view text) {
  const std::vector<std::string> addresses =
      absl::StrSplit(std::string{text}, absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  if (addresses.empty()) {
    Field{}.refuse("names no broker");
  }
  for (const std::string& address : addresses) {
    if (address.find('@') != std::string::npos) {
      Field{}.refuse("an address has no user or password; those go under kafka.properties");
    }
    if (!is_broker_address(address)) {
      Field{}.refuse(in_quotes(address) + " is not host:port, with a port from 1 to 65535");
    }
  }
  return fmt::to_string(fmt::join(addresses, ","));
}

std::string parse_prefix(std::string_view text) {
  if (text.empty() || text.size() > prefix_bytes || leading_word(text) != text) {
    Field{}.refuse(
        fmt::format("{} cannot begin a topic's name; expected {}", in_quotes(text), prefix_rule));
  }
  return std::string{text};
}

std::vector<std::string> parse_shards(std::string_view text) {
  std::vector<std::string> names =
      absl::StrSplit(std::string{text}, absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  check_entries(names.size(), most_shards, {});
  if (int count = 0; names.size() == 1 && absl::SimpleAtoi(names.front(), &count)) {
    Field{}.refuse("expected the shards' names, as in [east, west], not their number");
  }
  for (const std::string& name : names) {
    if (!is_topic_part(name)) {
      Field{}.refuse(fmt::format("{} is not allowed; expected {}", in_quotes(name), shards_rule));
    }
    if (name == "owners") {
      Field{}.refuse("'owners' is taken: PREFIX.owners is the group that shares the shards out");
    }
  }
  if (const auto index = find_repeat(names, [](const std::string& name) { return name; })) {
    refuse_repeat(names[*index], {});
  }
  return names;
}

std::string parse_team_name(std::string_view text) {
  if (!is_topic_part(text)) {
    Field{}.refuse(fmt::format("{} is not allowed; expected up to {} letters, digits and '-'",
                               in_quotes(text), part_bytes));
  }
  return std::string{text};
}

void check_property_is_free(std::string_view name) {
  // librdkafka takes a topic's properties with this in front, too.
  constexpr std::string_view of_topic = "topic.";
  if (name.starts_with(of_topic)) {
    name.remove_prefix(of_topic.size());
  }
  const auto* owned = std::ranges::find(owned_properties, name, &OwnedProperty::name);
  if (owned != owned_properties.end()) {
    Field{}.refuse(fmt::format("Weir sets this itself: {}", owned->why));
  }
}

std::string_view leading_word(std::string_view text) {
  const auto* end = std::ranges::find_if_not(text, [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '.' || letter == '_' || letter == '-';
  });
  return {text.begin(), end};
}

}  // namespace weir
