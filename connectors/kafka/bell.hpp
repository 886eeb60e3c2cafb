// Waiting on the steady clock. librdkafka's own waits follow the wall clock, so that setting it
// back by an hour makes a wait of milliseconds last for that hour, unless something arrives.
#pragma once

#include <librdkafka/rdkafka.h>

#include <condition_variable>
#include <mutex>

#include "core/model/units.hpp"

namespace weir::kafka {

/// Wakes one thread from others. A ring that nobody waits for is kept for the next wait.
class Bell {
 public:
  void ring();
  void wait(Duration limit);
  /// Rings whenever the queue stops being empty. The bell must outlive the queue's client.
  void attach(rd_kafka_queue_t* queue);

 private:
  std::mutex mutex_;
  std::condition_variable condition_;
  bool rung_ = false;
};

}  // namespace weir::kafka
