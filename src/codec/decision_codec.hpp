// Decisions to and from the bytes of a record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "codec/event_codec.hpp"
#include "core/model/decision.hpp"

namespace weir {

/// What all decisions of one tick have in common.
struct DecisionHeader {
  std::string shard;
  std::uint64_t epoch = 1;
  std::uint64_t tick = 0;
  WallTime time;
};

/// The same decision gives the same bytes in every process. JSON is one line, with no line break.
std::string encode_decision(const DecisionHeader& header, const Decision& decision, Format format);

/// Whether a node must act on it, and ack.
bool is_command(const Decision& decision);

/// The Kafka key: the node of a command, the job of a status or a reject, otherwise empty.
std::string_view decision_key(const Decision& decision);

struct PublishedDecision {
  DecisionHeader header;
  /// A command holds only what its record carries: links are one path, none marked as shared, and
  /// every leg is 0.
  Decision decision;
};

/// For Weir's own executors and tests. Throws std::runtime_error on anything but a decision.
PublishedDecision decode_decision(std::string_view bytes, Format format);

}  // namespace weir
