// What the operator is told when a topic has been lost.
#pragma once

#include <string>
#include <string_view>

#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {

/// `symptom` follows the topic's name: "does not exist".
std::string lost_journal(const TopicNames& topics, std::string_view symptom);
std::string older_journal(const TopicNames& topics, std::uint64_t journalled,
                          std::uint64_t decided);
std::string lost_decisions(const TopicNames& topics);
std::string lost_input(const std::string& topic);

}  // namespace weir::kafka
