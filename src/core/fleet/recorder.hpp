// Puts a tick's effects in their one order: numbers, publishes, applies and forwards each.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/cluster/messages.hpp"
#include "core/fleet/ledger.hpp"
#include "core/job/messages.hpp"
#include "core/packing/mix.hpp"
#include "core/reconciliation/watch.hpp"

namespace weir {

/// What the jobs and the clusters are to be sent next.
struct Mail {
  std::map<JobId, JobRequest> jobs;
  std::map<std::string, ClusterUpdate> clusters;
};

class Recorder {
 public:
  /// The author of an effect has applied it already, and is not sent it.
  enum class Author : std::uint8_t { fleet, job, cluster };

  void open(std::uint64_t tick, EngineTime now);
  void load(FleetLedger ledger, const Mix& mix) {
    ledger_ = std::move(ledger);
    *mix_ = mix;
  }
  void record(Effect effect, Author author);
  /// Applies and forwards an effect from the journal.
  void restore(Effect effect);
  void refuse(RefusedEvent refused) { outcome_.refused.push_back(std::move(refused)); }
  Outcome close();

  [[nodiscard]] const FleetLedger& ledger() const { return ledger_; }
  /// So far in this tick, in no order.
  [[nodiscard]] const std::vector<RefusedEvent>& refused() const { return outcome_.refused; }
  [[nodiscard]] std::shared_ptr<const Mix> mix() const { return mix_; }
  Mail& mail() { return mail_; }
  Watch& watch() { return watch_; }

 private:
  void publish(Effect& effect);
  void count_arrivals(const JobSpec& job);
  void apply(const Effect& effect, Author author);

  FleetLedger ledger_;
  Watch watch_;
  std::shared_ptr<Mix> mix_ = std::make_shared<Mix>();
  std::uint64_t tick_ = 0;
  EngineTime now_;
  Mail mail_;
  Outcome outcome_;
};

}  // namespace weir
