// A simulated Kafka: input partitions, and a journal whose transactions are atomic and fenced.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/dst/timeline.hpp"
#include "tests/runtime/memory_log.hpp"

namespace weir::dst {

inline constexpr WallTime start_of_time{std::chrono::seconds{1'800'000'000}};

/// A promise of the ports that is broken on purpose, to show that the referee notices.
enum class Flaw : std::uint8_t {
  none,
  no_fencing,
  aborted_decisions_show,
  decisions_get_lost,
  seek_skips_ahead,
  seek_goes_back,
  trim_goes_too_far,
  outage_is_hidden,
};

struct Partition {
  Input input;
  std::string topic;
  std::int32_t number = 0;
  std::vector<Record> records;
};

struct Transaction {
  std::uint64_t producer = 0;  // As `Broker::fence` gave it.
  std::vector<std::string> chunks;
  std::vector<std::string> decisions;
};

class Broker {
 public:
  Broker(const Timeline& timeline, Flaw flaw) : timeline_(timeline), flaw_(flaw) {}

  void produce(std::size_t partition, std::string bytes);
  [[nodiscard]] const std::array<Partition, 3>& partitions() const { return partitions_; }

  /// Returns the producer that alone may commit from now on.
  std::uint64_t fence() { return ++producer_; }
  [[nodiscard]] std::uint64_t producer() const { return producer_; }
  [[nodiscard]] bool accepts(std::uint64_t producer) const;
  /// Returns false, and changes nothing, if the producer has been fenced.
  bool commit(const Transaction& transaction);
  void abort(const Transaction& transaction);
  void trim(std::int64_t before);
  /// Spoils a chunk of the latest snapshot. The journal survives only one such at a time.
  void damage_snapshot(std::size_t chunk);
  [[nodiscard]] bool can_damage() const { return snapshot_chunks_ > 0 && !holds_damage(); }
  [[nodiscard]] bool holds_damage() const { return damaged_at_ >= journal_.first; }

  [[nodiscard]] const test::Shelf& journal() const { return journal_; }
  [[nodiscard]] const std::vector<std::string>& decisions() const { return decisions_; }
  /// How many have held several ticks.
  [[nodiscard]] std::uint64_t shared_transactions() const { return shared_transactions_; }
  [[nodiscard]] Flaw flaw() const { return flaw_; }

  void go_down(Duration length);
  [[nodiscard]] bool up() const { return timeline_.now() >= up_from_; }
  /// The start and the end of the latest outage.
  [[nodiscard]] Duration down_from() const { return down_from_; }
  [[nodiscard]] Duration up_from() const { return up_from_; }
  /// All the time so far that was no part of an outage. Asked while it is up.
  [[nodiscard]] Duration uptime() const { return timeline_.now() - downtime_; }

  /// Called with each item that a commit adds to the journal, and after each trim.
  std::function<void(const JournalItem&)> on_commit;
  std::function<void()> on_trim;

 private:
  const Timeline& timeline_;
  Flaw flaw_;
  std::array<Partition, 3> partitions_{Partition{Input::events, "weir.events", 0},
                                       Partition{Input::events, "weir.events", 1},
                                       Partition{Input::metrics, "weir.metrics", 0}};
  test::Shelf journal_;
  std::vector<std::string> decisions_;
  std::uint64_t producer_ = 0;
  std::uint64_t shared_transactions_ = 0;
  std::size_t snapshot_start_ = 0;  // Of the latest, in chunks.
  std::size_t snapshot_chunks_ = 0;
  std::int64_t damaged_at_ = -1;
  Duration down_from_{};
  Duration up_from_{};
  Duration downtime_{};
};

}  // namespace weir::dst
