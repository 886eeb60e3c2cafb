// Explains a past decision by reopening the journal: one at a time, on a thread of its own.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

#include "codec/config.hpp"
#include "connectors/http/message.hpp"
#include "view/answers.hpp"

namespace weir::http {

/// Reopening takes some times the memory of the shard, which the owner of a larger one must not
/// risk.
inline constexpr std::int64_t most_nodes_reopened = 10'000;
inline constexpr std::int64_t most_tasks_reopened = 200'000;

using JournalOpener =
    std::function<std::unique_ptr<JournalLog>(const Config& shard, std::stop_token stop)>;

/// By the parameters `format` and `places`. Throws view::BadQuery.
std::function<Response(const debug::Explanation&)> explanation_writer(const view::Query& query);

class Inquest {
 public:
  explicit Inquest(JournalOpener open) : open_(std::move(open)) {}

  /// Safe from any thread. Throws view::BadQuery.
  void explain(const Config& shard, view::Board& board, const view::Query& query,
               const std::shared_ptr<Responder>& responder);

 private:
  JournalOpener open_;
  std::atomic<bool> busy_ = false;
  std::mutex mutex_;  // For the thread.
  std::jthread thread_;
};

}  // namespace weir::http
