#include "connectors/kubernetes/caller.hpp"

#include <algorithm>

namespace weir::kubernetes {
namespace {

constexpr std::size_t most_running = 64;
/// Beyond so many that wait, an Event is dropped. Other calls are at most two for each pod.
constexpr std::size_t most_queued = 20'000;
constexpr Duration call_timeout = std::chrono::seconds{30};

}  // namespace

void Caller::add(Call call) {
  // A later status of the same resource replaces one that still waits.
  if (call.id == 0 && call.urgent) {
    std::erase_if(
        urgent_, [&](const Call& earlier) { return earlier.id == 0 && earlier.path == call.path; });
  }
  if (call.urgent || call.id != 0 || others_.size() < most_queued) {
    (call.urgent ? urgent_ : others_).push_back(std::move(call));
  }
}

std::vector<std::pair<Call, Reply>> Caller::take_ended(Duration now) {
  client_.advance();
  std::vector<std::pair<Call, Reply>> ended;
  running_.remove_if([&](auto& entry) {
    auto& [call, exchange] = entry;
    if (!exchange->done) {
      return false;
    }
    // A disruption budget says nothing of other pods.
    if (exchange->reply.status == 429 && !call.path.ends_with("/eviction")) {
      resumes_ = std::max(resumes_, now + std::max<Duration>(exchange->retry_after,
                                                             std::chrono::milliseconds{250}));
      if (call.id == 0) {
        add(call);
      }
    }
    ended.emplace_back(std::move(call), std::move(exchange->reply));
    return true;
  });
  return ended;
}

std::vector<std::uint64_t> Caller::call_off() {
  std::vector<std::uint64_t> ids;
  for (const Call& call : std::exchange(urgent_, {})) {
    if (call.id != 0) {
      ids.push_back(call.id);
    }
  }
  return ids;
}

void Caller::start_due(Duration now) {
  while (now >= resumes_ && running_.size() < most_running && has_backlog()) {
    std::deque<Call>& queue = urgent_.empty() ? others_ : urgent_;
    std::shared_ptr<Exchange> exchange = client_.send(queue.front(), call_timeout);
    running_.emplace_back(std::move(queue.front()), std::move(exchange));
    queue.pop_front();
  }
  client_.advance();
}

}  // namespace weir::kubernetes
