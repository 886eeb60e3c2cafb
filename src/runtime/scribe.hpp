// Writes an owner's ticks and snapshots to the journal, in transactions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codec/config.hpp"
#include "codec/decision_codec.hpp"
#include "runtime/audience.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// Any call may throw what the journal does.
class Scribe {
 public:
  /// `position` is the end of the journal. The audience may be null.
  Scribe(Journal& journal, const Clock& clock, Audience* audience, std::int64_t position)
      : journal_(journal), clock_(clock), audience_(audience), position_(position) {}

  /// Opens a transaction, unless one is open. Returns the size of the chunks.
  std::size_t append(const std::vector<std::string>& chunks,
                     const std::vector<InputPosition>& positions);
  void publish(const DecisionHeader& header, const std::vector<Decision>& decisions,
               const KafkaConfig& config);
  /// The audience sees it once it is committed.
  void show(CommittedTick tick);
  /// Returns false if the journal ends no later than it did before, and so is another one.
  [[nodiscard]] bool commit(const std::vector<InputPosition>& positions);

  [[nodiscard]] bool open() const { return opened_at_.has_value(); }
  /// Whether the open transaction is young, and holds nothing for which someone waits.
  [[nodiscard]] bool may_stay_open() const;
  /// The end of the journal, as of the last commit.
  [[nodiscard]] std::int64_t position() const { return position_; }

 private:
  Journal& journal_;
  const Clock& clock_;
  Audience* audience_;
  std::vector<CommittedTick> unseen_;
  std::int64_t position_;
  std::optional<Duration> opened_at_;
  bool awaited_ = false;
};

}  // namespace weir
