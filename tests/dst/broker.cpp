#include "tests/dst/broker.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace weir::dst {
namespace {

/// So small that a snapshot and a busy tick take several, as they do in a large fleet.
constexpr std::size_t chunk_bytes = 2000;

}  // namespace

void Broker::produce(std::size_t partition, std::string bytes) {
  Partition& to = partitions_.at(partition);
  to.records.push_back({.origin = {to.topic, to.number, std::ssize(to.records)},
                        .timestamp = start_of_time + timeline_.now(),
                        .bytes = std::move(bytes)});
}

bool Broker::accepts(std::uint64_t producer) const {
  return producer == producer_ || flaw_ == Flaw::no_fencing;
}

bool Broker::commit(const Transaction& transaction) {
  if (!accepts(transaction.producer)) {
    return false;
  }
  JournalReader reader;
  std::vector<JournalItem> items;
  for (const std::string& chunk : transaction.chunks) {
    if (std::optional<JournalItem> item = reader.read(chunk)) {
      items.push_back(*std::move(item));
    }
  }
  shared_transactions_ += items.size() > 1 ? 1 : 0;
  for (const JournalItem& item : items) {
    const std::vector<std::string> chunks = split_item(item, chunk_bytes);
    if (item.label.kind == ItemKind::snapshot) {
      snapshot_start_ = journal_.chunks.size();
      snapshot_chunks_ = chunks.size();
    }
    std::ranges::copy(chunks, std::back_inserter(journal_.chunks));
    // The referee so requires that only a transaction's last tick has decisions.
    if (&item == &items.back() && (flaw_ != Flaw::decisions_get_lost || producer_ == 1)) {
      std::ranges::copy(transaction.decisions, std::back_inserter(decisions_));
    }
    on_commit(item);
  }
  return true;
}

void Broker::abort(const Transaction& transaction) {
  if (flaw_ == Flaw::aborted_decisions_show) {
    std::ranges::copy(transaction.decisions, std::back_inserter(decisions_));
  }
}

void Broker::trim(std::int64_t before) {
  journal_.trim(before + (flaw_ == Flaw::trim_goes_too_far ? test::Shelf::stride : 0));
  on_trim();
}

void Broker::damage_snapshot(std::size_t chunk) {
  const std::size_t index = snapshot_start_ + (chunk % snapshot_chunks_);
  std::string& bytes = journal_.chunks.at(index);
  bytes.back() ^= 1;
  if (chunk % 7 < 2) {
    bytes = "rubbish";
  }
  damaged_at_ = static_cast<std::int64_t>(index) * test::Shelf::stride;
}

void Broker::go_down(Duration length) {
  down_from_ = timeline_.now();
  up_from_ = down_from_ + length;
  downtime_ += length;
}

}  // namespace weir::dst
