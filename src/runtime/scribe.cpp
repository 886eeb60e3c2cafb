#include "runtime/scribe.hpp"

#include <utility>

#include "codec/framing.hpp"

namespace weir {

std::size_t Scribe::append(const std::vector<std::string>& chunks,
                           const std::vector<InputPosition>& positions) {
  if (!opened_at_) {
    journal_.begin();
    journal_.expect(positions);
    opened_at_ = clock_.steady();
  }
  std::size_t bytes = 0;
  for (const std::string& chunk : chunks) {
    journal_.append(chunk);
    bytes += chunk.size();
  }
  return bytes;
}

void Scribe::publish(const DecisionHeader& header, const std::vector<Decision>& decisions,
                     const KafkaConfig& config) {
  const std::string framing =
      config.schema_id ? framing_header(*config.schema_id, config.format) : "";
  for (const Decision& decision : decisions) {
    journal_.publish(decision_key(decision),
                     framing + encode_decision(header, decision, config.format));
    awaited_ = true;
  }
}

void Scribe::show(CommittedTick tick) {
  if (audience_ != nullptr) {
    awaited_ |= !tick.receipts.empty();
    unseen_.push_back(std::move(tick));
  }
}

bool Scribe::commit(const std::vector<InputPosition>& positions) {
  opened_at_.reset();
  awaited_ = false;
  const std::optional<Duration> began =
      audience_ != nullptr ? std::optional{clock_.steady()} : std::nullopt;
  const std::int64_t before = std::exchange(position_, journal_.commit(positions));
  if (position_ <= before) {
    return false;
  }
  if (began) {
    audience_->note_commit(clock_.steady() - *began);
    for (CommittedTick& tick : std::exchange(unseen_, {})) {
      audience_->see(std::move(tick));
    }
  }
  return true;
}

bool Scribe::may_stay_open() const {
  return opened_at_ && !awaited_ && clock_.steady() - *opened_at_ < journal_.linger();
}

}  // namespace weir
