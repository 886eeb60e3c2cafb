// Stores and loads the parts that the journal's events and effects have in common.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "codec/journal_message.hpp"

namespace weir {

template <typename Clock>
std::int64_t microseconds(std::chrono::time_point<Clock, Duration> time) {
  return time.time_since_epoch().count();
}

template <typename Model, typename Wire>
std::optional<Model> if_set(bool present, const Wire& value) {
  return present ? std::optional{Model{value}} : std::nullopt;
}

inline EngineTime engine_time(std::int64_t count) {
  return EngineTime{Duration{count}};
}

void store(const JobKey& key, Stored::JobKey& out);
void store(DecisionId id, Stored::DecisionId& out);
void store(AttemptId id, Stored::Attempt& out);
void store(const NodeSpec& node, Stored::Node& out);
void store(const SharedLinkSpec& link, Stored::SharedLink& out);
void store(const JobSpec& job, Stored::Job& out);

// These throw BadField on what only a later version can have written.
JobKey load(const Stored::JobKey& in);
DecisionId load(const Stored::DecisionId& in);
AttemptId load(const Stored::Attempt& in);
std::shared_ptr<const NodeSpec> load(const Stored::Node& in);
SharedLinkSpec load(const Stored::SharedLink& in);
std::shared_ptr<const JobSpec> load(const Stored::Job& in);

template <typename Named>
void store_node_or_card(const Named& named, Stored::NodeOrCard& out) {
  out.set_node(named.node);
  out.set_card(named.card);
}

}  // namespace weir
