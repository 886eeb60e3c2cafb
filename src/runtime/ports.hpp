// What the live loop needs from the world: a clock, records, a journal and a mandate.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "codec/journal_codec.hpp"
#include "core/model/units.hpp"

namespace weir {

/// Another process has taken the shard over. This one must write no more.
class Fenced : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A transaction failed, or its outcome is unknown. Only the journal can say which.
class CommitFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A port gave up waiting, because the process was asked to stop.
class Interrupted : public std::exception {};

/// Ports are never copied.
class Port {
 public:
  Port() = default;
  virtual ~Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
};

class Clock : public Port {
 public:
  /// May jump either way.
  [[nodiscard]] virtual WallTime wall() const = 0;
  /// Since some fixed moment. Never runs backwards.
  [[nodiscard]] virtual Duration steady() const = 0;
  /// Returns early if the process is asked to stop.
  virtual void sleep(Duration duration) = 0;
};

/// `teams` is the topics of all teams, taken in turn. It is read only where `kafka.teams` has any,
/// and has no Progress, since no clock waits for a team.
enum class Input : std::uint8_t { events, metrics, teams };

struct Origin {
  /// In place of a partition: the topic is a file, and the offset a line in it.
  static constexpr std::int32_t in_file = -1;
  /// Likewise: the record was posted, the topic says by whom, and the offset counts the posts.
  static constexpr std::int32_t posted = -2;
  /// Likewise: the topic is the address that was scraped, and the offset counts the scrapes.
  static constexpr std::int32_t scraped = -3;
  /// Likewise: the topic is a cluster that a Supervisor watches, and the offset counts its events.
  static constexpr std::int32_t watched = -4;

  std::string topic;
  std::int32_t partition = 0;
  std::int64_t offset = 0;

  auto operator<=>(const Origin&) const = default;
};

struct Record {
  Origin origin;
  std::optional<WallTime> timestamp;
  std::string key;
  std::string bytes;
  /// If set, this stands for no record: the origin no longer exists, and reading went on from here.
  std::optional<std::int64_t> resumed_at;
  /// If not empty, the source has no bytes to give for this origin, and this says why.
  std::string fault;
  /// In place of the bytes: a post with the scope of its sender, or a sample made from telemetry.
  std::shared_ptr<const Event> event;

  [[nodiscard]] bool posted() const { return origin.partition == Origin::posted; }
};

/// How up to date the reading of an input is. Times are on `Clock::steady`.
struct Progress {
  /// All that was written before this time has been handed out.
  std::optional<Duration> read_until;
  /// Since this time the broker has answered, and this process has run, without a break.
  Duration unbroken_since{};
};

/// A longer silence of the broker is a break, and an input that is further behind is not caught up.
inline constexpr Duration tolerated_lag = std::chrono::seconds{1};

class Source : public Port {
 public:
  /// Reads on from these positions, and every other partition from its earliest record.
  virtual void seek(const std::vector<InputPosition>& positions) = 0;
  /// Never blocks. What is not taken stays with the broker, but for a bounded buffer.
  virtual std::optional<Record> next(Input input) = 0;
  /// Blocks until there may be a record or progress, and for a fraction of a second at most.
  virtual void wait() = 0;
  /// Cuts a long `wait` short, or the next one. Safe from any thread.
  virtual void wake() {}
  [[nodiscard]] virtual Progress progress(Input input) const = 0;
  /// Just past the records handed out so far.
  [[nodiscard]] virtual std::vector<InputPosition> positions() const = 0;
};

class FleetLedger;

/// Samples that are made from collectors' output. They have no positions: one that a crash loses
/// is followed by a newer one.
class Telemetry : public Port {
 public:
  /// A process has taken the shard over, with this fleet. `wake` is called from any thread.
  virtual void begin(const FleetLedger& fleet, std::function<void()> wake) = 0;
  /// Keeps the fleet up to date.
  virtual void follow(const std::vector<Effect>& effects) = 0;
  /// Starts reading, unless it has.
  virtual void listen() = 0;
  /// Never blocks.
  virtual std::optional<Record> next() = 0;
  virtual void end() = 0;
};

/// Positions in a journal rise from record to record, and may have gaps.
struct Extent {
  std::int64_t first = 0;
  std::int64_t end = 0;  // Past the last record.
};

struct JournalRecord {
  std::int64_t position = 0;
  std::string bytes;  // One chunk.
};

/// Reads a journal's committed chunks. Any call may throw Interrupted, or JournalError if what is
/// to be read next no longer exists.
class JournalLog : public Port {
 public:
  /// What can be read now. Waits out an outage.
  virtual Extent extent() = 0;
  virtual void seek(std::int64_t position) = 0;
  /// Waits for a fraction of a second at most.
  virtual std::optional<JournalRecord> read() = 0;
  /// Every committed chunk from the last `seek` up to here has been handed out.
  [[nodiscard]] virtual std::int64_t position() const = 0;
  /// For messages: "topic weir.journal, offset 12".
  [[nodiscard]] virtual std::string describe(std::int64_t position) const = 0;
};

/// Any call that writes may throw Fenced, CommitFailed or Interrupted. After those, claim again.
class Journal : public JournalLog {
 public:
  /// Makes this process the only writer. Once `position()` has reached the result, all that any
  /// earlier writer committed has been read.
  virtual std::int64_t claim() = 0;
  /// This process writes no more until its next claim.
  virtual void resign() = 0;

  // One transaction: all of it becomes visible, or none.
  virtual void begin() = 0;
  /// The positions that the commit is likely to have, for a journal that can use them early.
  virtual void expect(const std::vector<InputPosition>& /*positions*/) {}
  virtual void append(std::string_view chunk) = 0;
  virtual void publish(std::string_view key, std::string_view decision) = 0;
  /// Returns a position past every chunk so far, and not past any that is appended later.
  virtual std::int64_t commit(const std::vector<InputPosition>& positions) = 0;
  /// Under a backlog, ticks that decide nothing share a transaction for this long. It is for a
  /// journal whose commits take longer than a tick, and that writes while the next is computed.
  [[nodiscard]] virtual Duration linger() const { return {}; }

  /// Deletes what lies before this position, now or soon. A failure is logged, and does no harm.
  virtual void trim(std::int64_t before) = 0;

  /// Whether someone else seems to have written since the last commit. The next one will tell.
  [[nodiscard]] virtual bool disturbed() const = 0;
};

/// Says whether this process should own the shard. It is advice: only `Journal::claim` is binding.
class Mandate : public Port {
 public:
  /// Never blocks.
  [[nodiscard]] virtual bool held() const = 0;
  /// After a fence or a failed commit. It is not held again until the group has confirmed it
  /// afresh, so that an owner that was cut off does not fence its successor.
  virtual void doubt() = 0;
};

/// The policy that the operator wants now.
class PolicySource : public Port {
 public:
  struct Wanted {
    Policy policy;                // The last good one.
    std::optional<Reject> fault;  // Why the file as it stands was not taken.
    std::uint64_t reading = 0;    // Rises each time that the file is read anew.
  };

  /// Cheap enough for every turn of the loop, and safe from any thread.
  virtual std::shared_ptr<const Wanted> wanted() = 0;
};

}  // namespace weir
