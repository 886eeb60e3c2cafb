#include "connectors/kafka/journal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <random>
#include <utility>

#include "connectors/kafka/advice.hpp"

namespace weir::kafka {
namespace {

/// Containers share host names and process ids, hence the random part.
std::string name_this_process() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("process {} on {} ({:08x})", getpid(), host.data(), std::random_device{}());
}

/// Kafka refuses an offset for a partition that no longer exists, and the transaction with it.
std::vector<InputPosition> that_exist(std::vector<InputPosition> positions, const Sightings& seen) {
  std::erase_if(positions, [&](const InputPosition& position) {
    const auto count = seen.partitions.find(position.topic);
    return count == seen.partitions.end() || position.partition >= count->second;
  });
  return positions;
}

}  // namespace

KafkaJournal::KafkaJournal(Parts parts)
    : parts_(std::move(parts)), process_(name_this_process()), trimmer_(parts_.cluster) {}

std::optional<JournalRecord> KafkaJournal::read() {
  std::optional<JournalRecord> record = parts_.log.read();
  const KafkaLog::Claim& latest = parts_.log.latest_claim();
  if (owned_from_ && latest.offset >= *owned_from_ && latest.process != process_) {
    owned_from_.reset();
    log(Severity::info, fmt::format("{} has taken over shard '{}'", latest.process,
                                    parts_.cluster.config().prefix));
  }
  return record;
}

std::int64_t KafkaJournal::claim() {
  resign();
  parts_.watcher.start();
  writer_ = std::make_unique<Writer>(parts_.cluster, parts_.cluster.config().prefix);
  writer_->fence(parts_.mandate);
  writer_->begin();
  write(process_, "");
  owned_from_ = finish_transaction();
  return committed_end_;
}

void KafkaJournal::resign() {
  writer_.reset();
  last_delivery_ = {};
  held_chunk_.clear();
  decision_offsets_.reset();
  told_of_lost_decisions_ = false;
  parts_.watcher.stop();
  parts_.on_resign();
}

void KafkaJournal::begin() {
  if (!decision_offsets_) {
    decision_offsets_ = parts_.continuity.check_decisions();
    // An owner has no use for its own chunks.
    parts_.log.rest();
  } else if (decisions_newly_lost()) {
    told_of_lost_decisions_ = true;
    decision_offsets_ = 0;
    log(Severity::error, lost_decisions(parts_.cluster.topics()));
  }
  writer_->begin();
  sent_positions_.clear();
}

/// The broker refuses a transaction's first request until it has finished the one before. If that
/// request is for a record, librdkafka waits a fixed 20 ms; for offsets, only `retry.backoff.ms`.
void KafkaJournal::expect(const std::vector<InputPosition>& positions) {
  send_positions(positions);
}

void KafkaJournal::append(std::string_view chunk) {
  write_held_chunk();
  held_chunk_ = chunk;
}

void KafkaJournal::publish(std::string_view key, std::string_view decision) {
  writer_->write(parts_.cluster.topics().decisions, key, decision);
  decision_offsets_ = decision_offsets_.value_or(0) + 1;
}

std::int64_t KafkaJournal::commit(const std::vector<InputPosition>& positions) {
  write_held_chunk();
  send_positions(positions);
  finish_transaction();
  parts_.on_commit();
  return committed_end_;
}

bool KafkaJournal::disturbed() const {
  const auto seen = parts_.watcher.sightings();
  if (seen->probes.empty() || seen->probes.front().asked_at < committed_at_) {
    return false;
  }
  const std::string& topic = parts_.cluster.topics().journal;
  const auto& ends = seen->probes.front().ends;
  const auto end = ends.find(topic);
  if (end == ends.end() || end->second.empty()) {
    return false;
  }
  const bool rewound = seen->rewound.contains(topic) && end->second.front() < committed_end_;
  // The marker that ends a transaction takes one offset.
  return rewound || end->second.front() > committed_end_ + 1 || decisions_newly_lost();
}

void KafkaJournal::send_positions(const std::vector<InputPosition>& positions) {
  std::vector<InputPosition> existing = that_exist(positions, *parts_.watcher.sightings());
  if (existing != sent_positions_) {
    writer_->send_offsets(existing);
    sent_positions_ = std::move(existing);
  }
}

void KafkaJournal::write(std::string_view key, std::string_view value) {
  writer_->write(parts_.cluster.topics().journal, key, value, &last_delivery_);
}

void KafkaJournal::write_held_chunk() {
  if (!held_chunk_.empty()) {
    write(std::to_string(decision_offsets_.value_or(0)), std::exchange(held_chunk_, {}));
  }
}

std::int64_t KafkaJournal::finish_transaction() {
  writer_->flush();
  const std::int64_t offset = std::exchange(last_delivery_, {}).offset.value_or(-1);
  if (offset >= 0 && offset < committed_end_) {
    throw JournalError(lost_journal(parts_.cluster.topics(), "ends earlier than it did"));
  }
  writer_->commit();
  // A retried write that had already arrived may be confirmed without its offset.
  if (offset < 0) {
    throw CommitFailed("Kafka did not say where the journal now ends");
  }
  committed_end_ = offset + 1;
  committed_at_ = parts_.cluster.clock().steady();
  return committed_end_;
}

bool KafkaJournal::decisions_newly_lost() const {
  return !told_of_lost_decisions_ &&
         parts_.watcher.sightings()->rewound.contains(parts_.cluster.topics().decisions);
}

}  // namespace weir::kafka
