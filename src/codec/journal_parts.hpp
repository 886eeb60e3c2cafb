// Stores the parts that the journal's events and effects have in common.
#pragma once

#include <chrono>
#include <cstdint>

#include "codec/journal_message.hpp"

namespace weir {

template <typename Clock>
std::int64_t microseconds(std::chrono::time_point<Clock, Duration> time) {
  return time.time_since_epoch().count();
}

void store(const JobKey& key, Stored::JobKey& out);
void store(DecisionId id, Stored::DecisionId& out);
void store(AttemptId id, Stored::Attempt& out);
void store(const NodeSpec& node, Stored::Node& out);
void store(const SharedLinkSpec& link, Stored::SharedLink& out);
void store(const JobSpec& job, Stored::Job& out);

template <typename Named>
void store_node_or_card(const Named& named, Stored::NodeOrCard& out) {
  out.set_node(named.node);
  out.set_card(named.card);
}

}  // namespace weir
