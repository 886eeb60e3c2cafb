// A real `weir run` on topics of its own, and the clients that talk to it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "codec/journal_codec.hpp"
#include "sim/trace.hpp"
#include "tests/bench/kafka/bench.hpp"
#include "tests/bench/kafka/clients.hpp"
#include "weir/v1/decisions.pb.h"

namespace weir::bench {

/// Four new topics.
class Topics : public kafka::Cluster {
 public:
  Topics(const Setup& setup, std::string_view purpose);
};

class Process {
 public:
  /// With every other setting at its default.
  Process(const Setup& setup, const KafkaConfig& kafka);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// User and system time of all its threads.
  [[nodiscard]] Seconds cpu() const;
  /// The most that has been resident so far.
  [[nodiscard]] double peak_mebibytes() const;
  /// Throws if it has ended.
  void check() const;

 private:
  pid_t id_ = 0;
};

class Shard {
 public:
  using Listener = std::function<void(const v1::Decision&)>;

  /// Returns once Weir has the nodes, and serves both of its inputs.
  Shard(const Setup& setup, std::string_view purpose, const TraceNodes& nodes);

  /// Reads decisions until `done`. A reject fails the run, as does a second epoch.
  void listen(std::string_view awaited, const std::function<bool()>& done,
              const Listener& listener);
  /// Reads decisions until Weir has taken all that the producer has sent.
  void settle(Producer& producer, const Listener& listener = [](const auto&) {});
  /// From the first tick on.
  void read_journal(const std::function<void(const JournalEntry&)>& take);

  Topics cluster;
  Process weir;
  Producer events;
  Producer metrics;

 private:
  Consumer decisions_;
  std::uint64_t pings_ = 0;
};

/// Each has 8 GPUs, behind two links.
TraceNodes uniform_nodes(std::size_t count);

}  // namespace weir::bench
