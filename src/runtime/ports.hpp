// What the live loop needs from the world: a clock, a source of records and a journal.
#pragma once

#include <cstdint>
#include <functional>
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

enum class Input : std::uint8_t { events, metrics };

struct Origin {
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
  [[nodiscard]] virtual Progress progress(Input input) const = 0;
  /// Just past the records handed out so far.
  [[nodiscard]] virtual std::vector<InputPosition> positions() const = 0;
};

/// Any call may throw Fenced, CommitFailed or Interrupted. After CommitFailed, take over again.
class Journal : public Port {
 public:
  /// Makes this process the only writer, and hands every committed chunk to `restore`, in order.
  virtual void take_over(const std::function<void(std::string_view chunk)>& restore) = 0;

  // One transaction: all of it becomes visible, or none.
  virtual void begin() = 0;
  virtual void append(std::string_view chunk) = 0;
  virtual void publish(std::string_view key, std::string_view decision) = 0;
  virtual void commit(const std::vector<InputPosition>& positions) = 0;

  /// Whether someone else seems to have written since the last commit. The next one will tell.
  [[nodiscard]] virtual bool disturbed() const = 0;
};

}  // namespace weir
