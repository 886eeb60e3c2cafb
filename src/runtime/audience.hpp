// The port through which operators see a shard, and post events to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/tick.hpp"
#include "runtime/ports.hpp"
#include "runtime/supervisor.hpp"

namespace weir {

struct Config;
struct Image;

/// What became of each posted record, by the offset of its origin.
using Receipts = std::map<std::int64_t, std::optional<Reject>>;

/// A tick that the journal holds.
struct CommittedTick {
  std::shared_ptr<const Tick> tick;  // Without the events that were rejected.
  std::vector<Effect> effects;
  std::shared_ptr<const NodeNews> node_news;
  std::string owner;  // The address of the process that decided it; empty if it serves none.
  // The rest is known only to that process.
  std::optional<Duration> step_time;
  std::vector<Decision> rejects;  // As they were published.
  std::size_t rejected = 0;       // Records, of which a flood is published as one.
  Receipts receipts;
};

enum class Stance : std::uint8_t { restoring, standby, owner };

/// The shard's thread makes these calls, and none of them waits for a reader.
class Audience : public Port {
 public:
  /// Where operators reach this process.
  [[nodiscard]] virtual std::string address() const = 0;

  /// The ticks that follow begin from this state, or from nothing if it is null.
  virtual void begin(const Image* image, const std::string& owner) = 0;
  virtual void see(CommittedTick committed) = 0;
  /// With `owner`, `wake` is called after each post until the next call, from any thread. Posts
  /// that have no receipt by then get none.
  virtual void take_stance(Stance stance, std::function<void()> wake) = 0;
  virtual std::optional<Record> next_post() = 0;

  /// At each turn of the owner's loop: whether each input is caught up.
  virtual void pulse(bool events, bool metrics) = 0;
  virtual void note_commit(Duration took) = 0;
  virtual void note_snapshot(Duration took, std::size_t bytes) = 0;
  // Unlike the others, these are safe from any thread.
  virtual void note_telemetry(std::string_view outcome, std::uint64_t points) = 0;
  /// Whether all watches of a Kubernetes cluster are open; none once this process is no owner.
  virtual void note_cluster(const std::string& cluster, std::optional<bool> current) = 0;
  /// `status` is 0 for no answer.
  virtual void note_call(const std::string& cluster, int status) = 0;
};

/// The ports that a shard may go without.
struct Attachments {
  Audience* audience = nullptr;
  Telemetry* telemetry = nullptr;
  Supervisor* supervisor = nullptr;
};

using AttachmentsOf = std::function<Attachments(const Config& shard)>;

}  // namespace weir
