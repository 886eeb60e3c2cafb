#include "connectors/http/inbox.hpp"

#include <utility>

namespace weir::http {
namespace {

void turn_away(const Post& post) {
  post.responder->send(
      refusal(Code::unavailable, "the shard is changing hands, and did not take the event"));
}

}  // namespace

std::int64_t Inbox::set_waker(std::function<void()> wake) {
  const std::scoped_lock lock{mutex_};
  wake_ = std::move(wake);
  for (const Post& post : std::exchange(waiting_, {})) {
    turn_away(post);
  }
  return count_;
}

void Inbox::add(Post post) {
  const std::scoped_lock lock{mutex_};
  if (!wake_) {
    turn_away(post);
    return;
  }
  // While Kafka is away nothing is taken. What has timed out meanwhile is not done long after.
  while (!waiting_.empty() && !waiting_.front().responder->wanted()) {
    waiting_.pop_front();
  }
  post.record.origin.offset = ++count_;
  waiting_.push_back(std::move(post));
  wake_();
}

std::optional<Record> Inbox::next() {
  const std::scoped_lock lock{mutex_};
  while (!waiting_.empty()) {
    Post post = std::move(waiting_.front());
    waiting_.pop_front();
    if (post.responder->wanted()) {
      Record record = std::exchange(post.record, {});
      taken_.emplace(record.origin.offset, std::move(post));
      return record;
    }
  }
  return std::nullopt;
}

std::optional<Post> Inbox::redeem(std::int64_t number) {
  const std::scoped_lock lock{mutex_};
  auto entry = taken_.extract(number);
  return entry ? std::optional{std::move(entry.mapped())} : std::nullopt;
}

void Inbox::abandon(std::int64_t last) {
  const std::scoped_lock lock{mutex_};
  for (auto entry = taken_.begin(); entry != taken_.end() && entry->first <= last;
       entry = taken_.erase(entry)) {
    entry->second.responder->send(
        refusal(Code::unavailable,
                "the event's tick may or may not have been committed; it is safe to post again"));
  }
}

}  // namespace weir::http
