#include "connectors/kafka/handles.hpp"

#include <future>
#include <thread>

#include "connectors/kafka/reporter.hpp"

namespace weir::kafka {

// librdkafka can wait for ever on a reference of its own, as after the deletion of a topic. A shard
// that hung here would stay with this process, since the group hears from another thread.
void Destroy::operator()(rd_kafka_t* client) const {
  constexpr std::chrono::seconds longest_end{2};
  const std::string name = rd_kafka_name(client);
  const std::shared_ptr<Reporter> reporter = Reporter::of(client);
  std::packaged_task<void()> destroy{[client, reporter] {
    // A close would wait for a broker that is away.
    rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  }};
  const std::future<void> destroyed = destroy.get_future();
  std::thread thread{std::move(destroy)};
  if (destroyed.wait_for(longest_end) == std::future_status::ready) {
    thread.join();
    return;
  }
  thread.detach();
  if (reporter) {
    reporter->warn("end", "librdkafka is slow to end its client " + name + "; going on without it");
  }
}

}  // namespace weir::kafka
