// Posted events, from their arrival until the tick that took them is committed.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "connectors/http/message.hpp"
#include "runtime/ports.hpp"
#include "view/board.hpp"

namespace weir::http {

struct Post {
  Record record;
  std::shared_ptr<Responder> responder;
  /// The board has taken the post's tick.
  std::function<Response(view::Board&, const std::optional<Reject>&)> answer;
};

/// Safe from any thread. A connection has one post at a time, which bounds their number.
class Inbox {
 public:
  /// It is closed while `wake` is empty. Returns the posts so far, which `abandon` is to have.
  std::int64_t set_waker(std::function<void()> wake);
  /// Numbers the record's origin.
  void add(Post post);
  std::optional<Record> next();

  /// For one that `next` has handed out.
  std::optional<Post> redeem(std::int64_t number);
  /// Answers those that are still there, up to this number.
  void abandon(std::int64_t last);

 private:
  std::mutex mutex_;
  std::function<void()> wake_;
  std::int64_t count_ = 0;
  std::deque<Post> waiting_;
  std::map<std::int64_t, Post> taken_;
};

}  // namespace weir::http
