#include "runtime/scribe.hpp"

#include <utility>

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
                     Format format) {
  for (const Decision& decision : decisions) {
    journal_.publish(decision_key(decision), encode_decision(header, decision, format));
    has_decisions_ = true;
  }
}

bool Scribe::commit(const std::vector<InputPosition>& positions) {
  opened_at_.reset();
  has_decisions_ = false;
  const std::int64_t before = std::exchange(position_, journal_.commit(positions));
  return position_ > before;
}

bool Scribe::may_stay_open() const {
  return opened_at_ && !has_decisions_ && clock_.steady() - *opened_at_ < journal_.linger();
}

}  // namespace weir
