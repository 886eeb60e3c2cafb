#include "connectors/kafka/source.hpp"

#include <algorithm>

namespace weir::kafka {
namespace {

bool has_read(const TopicReader& reader, const Probe& probe) {
  const auto ends = probe.ends.find(reader.topic());
  if (ends == probe.ends.end()) {
    return false;
  }
  std::int32_t partition = 0;
  return std::ranges::all_of(ends->second,
                             [&](std::int64_t end) { return reader.reached(partition++, end); });
}

}  // namespace

void KafkaSource::seek(const std::vector<InputPosition>& positions) {
  continuity_.check_input(positions);
  const auto open = [&](const std::string& topic) {
    Offsets offsets;
    for (const InputPosition& position : positions) {
      if (position.topic == topic) {
        offsets[position.partition] = position.next_offset;
      }
    }
    return std::make_unique<TopicReader>(cluster_, topic, std::move(offsets), &bell_);
  };
  readers_ = {open(cluster_.topics().events), open(cluster_.topics().metrics)};
}

std::optional<Record> KafkaSource::next(Input input) {
  if (reader(input) == nullptr) {
    return std::nullopt;
  }
  TopicReader& topic = *reader(input);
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
  if (reader(input) == nullptr) {
    return {};
  }
  const auto seen = watcher_.sightings();
  const TopicReader& topic = *reader(input);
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
    if (!topic) {
      continue;
    }
    for (const auto& [partition, offset] : topic->offsets()) {
      result.push_back({topic->topic(), partition, offset});
    }
  }
  return result;
}

}  // namespace weir::kafka
