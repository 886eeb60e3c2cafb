// What operators see of one shard: its state after the last committed tick, and its recent past.
#pragma once

#include <absl/container/btree_map.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "codec/decision_codec.hpp"
#include "core/fleet/mirror.hpp"
#include "runtime/audience.hpp"
#include "view/link_history.hpp"
#include "view/migration_log.hpp"

namespace weir::view {

inline constexpr std::size_t decisions_kept = 50'000;
inline constexpr std::size_t ended_jobs_kept = 10'000;
/// A job's `spec` that is longer is left out of all that is kept here.
inline constexpr std::size_t spec_bytes_kept = 1'024;

struct Announced {
  std::uint64_t epoch = 0;
  std::uint64_t tick = 0;
  WallTime time;
  Decision decision;
  std::shared_ptr<const JobSpec> job;  // Null for a reject, and where it concerns no live job.
};

struct EndedJob {
  std::shared_ptr<const JobSpec> spec;
  JobStatus status;
  WallTime time;
};

/// It does no I/O and reads no clock. Its past begins where it was made.
class Board {
 public:
  /// Takes the parts out of the image, which may be null.
  Board(std::string shard, const std::shared_ptr<Image>& image);

  void take(CommittedTick committed);

  Mirror& mirror() { return *mirror_; }
  [[nodiscard]] std::uint64_t tick() const { return mirror_->context().tick; }
  [[nodiscard]] const Moment& now() const { return mirror_->context().now; }
  /// As if no outage lay in between.
  [[nodiscard]] WallTime wall_time(EngineTime time) const {
    return now().wall - (now().engine - time);
  }

  [[nodiscard]] const auto& live_jobs() const { return specs_; }
  // Oldest first. The last tick's decisions are all there, however many they are.
  [[nodiscard]] const std::deque<EndedJob>& ended_jobs() const { return ended_; }
  [[nodiscard]] const std::deque<Announced>& decisions() const { return decisions_; }
  /// How many came before those.
  [[nodiscard]] std::size_t forgotten_decisions() const { return forgotten_; }
  /// The decisions of every later tick are there.
  [[nodiscard]] std::uint64_t decisions_known_after() const { return known_after_; }
  [[nodiscard]] PublishedDecision published(const Announced& announced) const;
  [[nodiscard]] const MigrationLog& migrations() const { return migrations_; }
  [[nodiscard]] const LinkHistory& link_history() const { return link_history_; }
  /// The latest that the node has reported.
  [[nodiscard]] Pressure pressure(const std::string& node) const;

 private:
  void forget_old();
  void note(const Tick& tick, const Effect& effect);
  void note_pressures(const Tick& tick);
  [[nodiscard]] std::shared_ptr<const JobSpec> spec_of(const JobKey& job) const;
  [[nodiscard]] std::shared_ptr<const JobSpec> placed_as(const JobKey& job, AttemptId source) const;
  [[nodiscard]] JobStatus last_status(const JobKey& job, JobState outcome) const;

  std::string shard_;
  std::unique_ptr<Mirror> mirror_;
  absl::btree_map<JobKey, std::shared_ptr<const JobSpec>> specs_;
  std::deque<EndedJob> ended_;
  std::deque<Announced> decisions_;
  std::size_t forgotten_ = 0;
  std::uint64_t known_after_ = 0;
  absl::flat_hash_map<JobKey, JobStatus> final_statuses_;  // Of the tick in progress.
  MigrationLog migrations_;
  LinkHistory link_history_;
  absl::flat_hash_map<std::string, Pressure> pressures_;
};

}  // namespace weir::view
