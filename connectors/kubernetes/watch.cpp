#include "connectors/kubernetes/watch.hpp"

#include <fmt/format.h>

#include "core/job/pauses.hpp"

namespace weir::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr int page_size = 500;
constexpr Duration page_timeout = 2min;
/// The server ends a watch after this, and one that is silent for longer is dead.
constexpr std::chrono::seconds watch_length = 5min;
constexpr Duration shortest_pause = 250ms;
constexpr Duration longest_pause = 5s;

}  // namespace

void Watch::request(Client& client) {
  exchange_ =
      listing_
          ? client.get(fmt::format("{}?limit={}&continue={}", path(), page_size, escaped(page_)),
                       page_timeout)
          : client.get(
                fmt::format(
                    "{}?watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                    path(), watch_length.count(), escaped(version_)),
                watch_length + 30s);
}

void Watch::take_page(Delivery page, Store& store) {
  if (page_.empty()) {
    store.begin_list(collection_.kind);
  }
  absent_ = false;
  page_ = page.next_page;
  version_ = page.version;
  store.take(collection_.kind, std::move(page));
  if (page_.empty()) {
    store.end_list(collection_.kind);
    listing_ = false;
  }
}

std::optional<Reply> Watch::take_events(Store& store) {
  std::string& bytes = exchange_->reply.body;
  std::size_t begin = 0;
  for (std::size_t end = 0; (end = bytes.find('\n', begin)) != std::string::npos; begin = end + 1) {
    Delivery event = reader_.event(std::string_view{bytes}.substr(begin, end - begin));
    if (event.type == "ERROR") {
      const Json& status = event.others.front();
      return Reply{static_cast<int>(number(at(status, "code"))), to_bytes(status)};
    }
    version_ = event.version;
    failures_ = 0;
    if (event.type != "BOOKMARK") {
      store.take(collection_.kind, std::move(event));
    }
  }
  bytes.erase(0, begin);
  return std::nullopt;
}

/// A version that has expired, or that a restored etcd has yet to reach, calls for a new list.
std::optional<Reply> Watch::fail(Reply reply, Duration pause, Store& store, Duration now) {
  const bool expired = reply.status == 410;
  const bool missing = reply.status == 404 && collection_.optional;
  if (expired || missing || reply.status == 400 || reply.status == 504) {
    listing_ = true;
    page_.clear();
  }
  if (missing) {
    store.begin_list(collection_.kind);
    store.end_list(collection_.kind);
    absent_ = true;
  }
  next_request_ = now + std::max(pause, doubled(shortest_pause, failures_++, longest_pause));
  return expired || missing ? std::nullopt : std::optional{std::move(reply)};
}

std::optional<Reply> Watch::advance(Client& client, Store& store, Duration now) {
  std::optional<Reply> failure;
  if (exchange_) {
    const Reply& reply = exchange_->reply;
    try {
      if (!reply.ok()) {
        failure = exchange_->done ? std::optional{reply} : std::nullopt;
      } else if (!listing_) {
        open_since_ = open_since_.value_or(now);
        failure = take_events(store);
      } else if (exchange_->done) {
        take_page(reader_.page(reply.body), store);
      }
    } catch (const Unusable& error) {
      failure = Reply{400, std::string{"its answer is not that of an API server: "} + error.what()};
    }
    if (failure || exchange_->done) {
      const Duration pause = exchange_->retry_after;
      // A server that ends each watch at once is not asked again at once.
      next_request_ = open_since_.value_or(Duration{}) + shortest_pause;
      failures_ = open_since_ && now - *open_since_ > longest_pause ? 0 : failures_;
      exchange_.reset();
      open_since_.reset();
      failure = failure ? fail(*std::move(failure), pause, store, now) : std::nullopt;
    }
  }
  if (!exchange_ && now >= next_request_) {
    request(client);
  }
  return failure;
}

Duration Watch::next_wake(Duration now) const {
  if (!exchange_) {
    return next_request_;
  }
  return open_since_ && !is_current(now) ? *open_since_ + settling : Duration::max();
}

}  // namespace weir::kubernetes
