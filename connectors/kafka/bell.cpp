#include "connectors/kafka/bell.hpp"

namespace weir::kafka {

void Bell::ring() {
  const std::scoped_lock lock{mutex_};
  rung_ = true;
  condition_.notify_one();
}

void Bell::wait(Duration limit) {
  std::unique_lock lock{mutex_};
  condition_.wait_for(lock, limit, [this] { return rung_; });
  rung_ = false;
}

void Bell::attach(rd_kafka_queue_t* queue) {
  rd_kafka_queue_cb_event_enable(
      queue, [](rd_kafka_t*, void* bell) { static_cast<Bell*>(bell)->ring(); }, this);
}

}  // namespace weir::kafka
