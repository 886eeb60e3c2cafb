// Makes the calls that change things: a bounded number at once, the urgent ones first.
#pragma once

#include <deque>
#include <list>
#include <memory>
#include <utility>
#include <vector>

#include "connectors/kubernetes/client.hpp"

namespace weir::kubernetes {

class Caller {
 public:
  void set_credentials(Credentials credentials) { client_.set_credentials(std::move(credentials)); }
  void add(Call call);
  std::vector<std::pair<Call, Reply>> take_ended(Duration now);
  void start_due(Duration now);
  /// Returns the ids of the bindings and evictions that have not started. After a break in the
  /// watches they may no longer be right.
  std::vector<std::uint64_t> call_off();
  /// Nothing wakes its thread for an answer, so while calls run it is looked at in every turn.
  [[nodiscard]] Duration next_wake(Duration now) const {
    return !running_.empty() ? now : resumes_ > now ? resumes_ : Duration::max();
  }
  /// Whether there is more to start as soon as any call ends.
  [[nodiscard]] bool has_backlog() const { return !urgent_.empty() || !others_.empty(); }

 private:
  Client client_{true};
  std::deque<Call> urgent_;
  std::deque<Call> others_;
  std::list<std::pair<Call, std::shared_ptr<Exchange>>> running_;
  Duration resumes_{};  // After the server has throttled a call.
};

}  // namespace weir::kubernetes
