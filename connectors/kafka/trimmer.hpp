// Deletes the beginning of the journal, on a thread of its own so that no tick waits for it.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>

#include "connectors/kafka/cluster.hpp"

namespace weir::kafka {

/// A failure is logged, and the next trim makes it good.
class Trimmer {
 public:
  explicit Trimmer(const Cluster& cluster);

  void trim(std::int64_t before);

 private:
  void work(const Cluster& parent, const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any asked_;
  std::optional<std::int64_t> wanted_;
  std::jthread thread_;
};

}  // namespace weir::kafka
