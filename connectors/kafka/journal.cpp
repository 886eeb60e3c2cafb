#include "connectors/kafka/journal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <random>

#include "runtime/intake.hpp"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

/// How long a successor may take from its fence to its claim.
constexpr Duration claim_delay = 5s;
constexpr int watermark_timeout_ms = 2000;

/// Containers share host names and process ids, hence the random part.
std::string name_this_process() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("process {} on {} ({:08x})", getpid(), host.data(), std::random_device{}());
}

bool is_claim(const Record& record) {
  return record.bytes.empty() && !record.resumed_at;
}

}  // namespace

KafkaJournal::KafkaJournal(Cluster& cluster, const Watcher& watcher)
    : cluster_(cluster), watcher_(watcher), process_(name_this_process()) {}

template <typename Call>
void KafkaJournal::as_owner(Call call) {
  try {
    call();
  } catch (const ProducerRetired&) {
    look_for_successor();
    throw;
  }
}

void KafkaJournal::take_over(const Restore& restore) {
  writer_.reset();
  // Most of the journal is read before the fence. So a running owner is not interrupted by one
  // that cannot restore, and an owner that was cut off finds its successor instead of fencing it.
  TopicReader reader{cluster_, cluster_.topics().journal, {{0, 0}}};
  reader.read_partitions(1);
  writer_ = std::make_unique<Writer>(cluster_, cluster_.config().prefix);
  read_until(reader, find_end(reader), restore);
  writer_->fence();
  committed_end_ = reader.offsets().at(0);
  begin();
  as_owner([&] { writer_->write(cluster_.topics().journal, process_, "", &last_delivery_); });
  commit({});
  owned_from_ = committed_end_;
  read_until(reader, committed_end_, restore);
}

void KafkaJournal::begin() {
  last_delivery_ = {};
  as_owner([&] { writer_->begin(); });
}

void KafkaJournal::append(std::string_view chunk) {
  as_owner([&] { writer_->write(cluster_.topics().journal, "", chunk, &last_delivery_); });
}

void KafkaJournal::publish(std::string_view key, std::string_view decision) {
  as_owner([&] { writer_->write(cluster_.topics().decisions, key, decision); });
}

void KafkaJournal::commit(const std::vector<InputPosition>& positions) {
  as_owner([&] { writer_->commit(positions); });
  // A retried write that had already arrived may be confirmed without its offset.
  if (last_delivery_.offset.value_or(-1) < 0) {
    throw CommitFailed("Kafka did not say where the journal now ends");
  }
  committed_end_ = *last_delivery_.offset + 1;
  committed_at_ = cluster_.clock().steady();
}

bool KafkaJournal::disturbed() const {
  const auto seen = watcher_.sightings();
  if (seen->probes.empty() || seen->probes.front().asked_at < committed_at_) {
    return false;
  }
  const auto& ends = seen->probes.front().ends;
  const auto end = ends.find(cluster_.topics().journal);
  // The marker that ends a transaction takes one offset.
  return end != ends.end() && !end->second.empty() && end->second.front() > committed_end_ + 1;
}

std::int64_t KafkaJournal::find_end(const TopicReader& reader) {
  std::int64_t low = 0;
  std::int64_t high = 0;
  while (rd_kafka_query_watermark_offsets(reader.client(), reader.topic().c_str(), 0, &low, &high,
                                          watermark_timeout_ms) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    cluster_.clock().sleep(100ms);
    cluster_.check_stop();
  }
  return high;
}

void KafkaJournal::read_until(TopicReader& reader, std::int64_t end, const Restore& restore) {
  LogThrottle reports;
  reports.allows(cluster_.clock().steady());
  while (!reader.reached(0, end)) {
    cluster_.check_stop();
    if (reports.allows(cluster_.clock().steady())) {
      log(Severity::info, fmt::format("restoring: at offset {} of {} in topic {}",
                                      reader.offsets().at(0), end, reader.topic()));
    }
    const std::optional<Record> record = reader.next(patience_ms);
    if (!record) {
      continue;
    }
    try {
      if (record->resumed_at) {
        throw JournalError(describe_loss(*record));
      }
      if (!is_claim(*record)) {
        restore(record->bytes);
      } else if (owned_from_ && record->origin.offset >= *owned_from_) {
        yield_to_successor(*record);
      }
    } catch (const JournalError& error) {
      throw JournalError(
          fmt::format("cannot restore from {}: {}", to_text(record->origin), error.what()));
    }
  }
}

void KafkaJournal::yield_to_successor(const Record& record) const {
  if (is_claim(record) && record.key != process_) {
    throw Fenced(fmt::format("fenced: {} has taken over shard '{}', so this one stops", record.key,
                             cluster_.config().prefix));
  }
}

void KafkaJournal::look_for_successor() {
  TopicReader reader{cluster_, cluster_.topics().journal, {{0, committed_end_}}};
  reader.read_partitions(1);
  const Duration deadline = cluster_.clock().steady() + claim_delay;
  while (cluster_.clock().steady() < deadline) {
    cluster_.check_stop();
    if (const std::optional<Record> record = reader.next(patience_ms)) {
      yield_to_successor(*record);
    }
  }
}

}  // namespace weir::kafka
