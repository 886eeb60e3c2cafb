#include "runtime/quarantine.hpp"

#include <algorithm>

namespace weir {

std::size_t Quarantine::limit(std::size_t usual) const {
  return suspects_ == 0 ? usual : std::min(usual, (suspects_ + 1) / 2);
}

void Quarantine::failed(const std::vector<Record>& records) {
  suspects_ = records.size();
  if (records.size() > 1) {
    return;
  }
  if (records.empty() || std::ranges::count(poisoned_, records.front().origin) > 0) {
    ++failures_without_event_;
  } else if (++failures_alone_[records.front().origin] == strikes) {
    poisoned_.push_back(records.front().origin);
  }
}

void Quarantine::passed(const std::vector<Record>& records) {
  suspects_ -= std::min(suspects_, records.size());
  failures_without_event_ = 0;
  if (failures_alone_.empty()) {
    return;
  }
  for (const Record& record : records) {
    failures_alone_.erase(record.origin);
    std::erase(poisoned_, record.origin);
  }
}

}  // namespace weir
