#include "connectors/kafka/source.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace weir::kafka {
namespace {

constexpr auto first_team = static_cast<std::size_t>(Input::teams);

bool has_read(const TopicReader& reader, const Probe& probe) {
  const auto ends = probe.ends.find(reader.topic());
  return ends != probe.ends.end() && reader.reached(ends->second);
}

}  // namespace

void KafkaSource::seek(const std::vector<InputPosition>& positions) {
  const TopicNames& topics = cluster_.topics();
  std::vector<InputPosition> active;
  dormant_.clear();
  for (const InputPosition& position : positions) {
    const bool dormant = topics.is_of_a_team(position.topic) &&
                         std::ranges::count(topics.teams, position.topic) == 0;
    (dormant ? dormant_ : active).push_back(position);
  }
  continuity_.check_input(active);
  const auto open = [&](const std::string& topic) {
    Offsets offsets;
    for (const InputPosition& position : active) {
      if (position.topic == topic) {
        offsets[position.partition] = position.next_offset;
      }
    }
    return std::make_unique<TopicReader>(cluster_, topic, std::move(offsets), &bell_);
  };
  std::vector<std::unique_ptr<TopicReader>> readers;
  readers.push_back(open(topics.events));
  readers.push_back(open(topics.metrics));
  std::ranges::transform(topics.teams, std::back_inserter(readers), open);
  readers_ = std::move(readers);
}

std::optional<Record> KafkaSource::next(Input input) {
  if (readers_.empty()) {
    return std::nullopt;
  }
  return input == Input::teams ? next_of_teams()
                               : next_of(*readers_.at(static_cast<std::size_t>(input)));
}

/// A record from each in turn, so that a team's backlog delays only its own records.
std::optional<Record> KafkaSource::next_of_teams() {
  const std::size_t teams = readers_.size() - first_team;
  for (std::size_t left = teams; left > 0; --left) {
    turn_ = (turn_ + 1) % teams;
    if (std::optional<Record> record = next_of(*readers_.at(first_team + turn_))) {
      return record;
    }
  }
  return std::nullopt;
}

std::optional<Record> KafkaSource::next_of(TopicReader& topic) {
  if (topic.has_batch()) {
    return topic.next();
  }
  const auto seen = watcher_.sightings();
  if (const auto count = seen->partitions.find(topic.topic()); count != seen->partitions.end()) {
    topic.read_partitions(count->second);
  }
  return topic.next();
}

void KafkaSource::wait() {
  bell_.wait(std::chrono::milliseconds{patience_ms});
}

Progress KafkaSource::progress(Input input) const {
  if (readers_.empty() || input == Input::teams) {
    return {};
  }
  const auto seen = watcher_.sightings();
  const TopicReader& topic = *readers_.at(static_cast<std::size_t>(input));
  Progress result{.unbroken_since = seen->unbroken_since};
  const auto latest = std::ranges::find_if(
      seen->probes, [&](const Probe& probe) { return has_read(topic, probe); });
  if (latest != seen->probes.end()) {
    result.read_until = latest->asked_at;
  }
  return result;
}

std::vector<InputPosition> KafkaSource::positions() const {
  std::vector<InputPosition> result;
  for (const auto& topic : readers_) {
    for (const auto& [partition, offset] : topic->offsets()) {
      result.push_back({topic->topic(), partition, offset});
    }
  }
  result.insert(result.end(), dormant_.begin(), dormant_.end());
  return result;
}

}  // namespace weir::kafka
