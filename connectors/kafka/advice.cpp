#include "connectors/kafka/advice.hpp"

#include <fmt/format.h>

namespace weir::kafka {

std::string lost_journal(const TopicNames& topics, std::string_view symptom) {
  return fmt::format(
      "topic {} {}, though the shard has a past: its journal has been deleted. Starting afresh "
      "would forget every booking and use decision ids again. Bring the topic back, or stop the "
      "tasks, begin under a new kafka.prefix and register the nodes and jobs again",
      topics.journal, symptom);
}

std::string older_journal(const TopicNames& topics, std::uint64_t journalled,
                          std::uint64_t decided) {
  return fmt::format(
      "topic {} ends with tick {}, but topic {} holds decisions of tick {}: the journal is an "
      "older "
      "copy. Going on would decide the input since then a second time, under ids that were used. "
      "Bring the whole journal back; or, to accept that, delete topic {}",
      topics.journal, journalled, topics.decisions, decided, topics.decisions);
}

std::string lost_decisions(const TopicNames& topics) {
  return fmt::format(
      "topic {} has been deleted, with any decisions that nobody had read. Weir goes on with an "
      "empty one: have its consumers read that from the start. Unanswered commands time out as "
      "usual, and lost statuses are not sent again",
      topics.decisions);
}

std::string lost_input(const std::string& topic) {
  return fmt::format(
      "topic {} has been deleted, with any records that Weir had not read. Weir goes on with an "
      "empty one: send again whatever got no answer, which is safe to repeat",
      topic);
}

}  // namespace weir::kafka
