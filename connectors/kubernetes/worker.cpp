#include "connectors/kubernetes/worker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/config.hpp"
#include "connectors/system/clock.hpp"
#include "core/fleet/image.hpp"

namespace weir::kubernetes {
namespace {

using namespace std::chrono_literals;

// What arrives within a turn is handled together, at a fraction of the cost. Turns begin short and
// grow while there is no rest between them, but stay brisk while calls are queued.
constexpr Duration turn_step = 2ms;
constexpr Duration longest_turn = 100ms;
constexpr Duration brisk_turn = 20ms;
/// A projected token is replaced long before it expires. A 401 has it read at once.
constexpr Duration credentials_interval = 1min;

}  // namespace

Worker::Worker(Setting setting, const ImageView& state, std::uint64_t epoch)
    : setting_(std::move(setting)),
      bridge_(setting_.cluster, Books{setting_.cluster.name, state}, state.policy, epoch),
      thread_([this](const std::stop_token& stop) {
        const LogSubject subject{setting_.shard};
        try {
          run(stop);
        } catch (const std::exception& error) {
          const std::scoped_lock lock{mutex_};
          failure_ = std::make_exception_ptr(std::runtime_error{fmt::format(
              "the connector of cluster {} failed: {}", setting_.cluster.name, error.what())});
          setting_.wake();
        }
      }) {}

Worker::~Worker() {
  thread_.request_stop();
  client_.wake();
  thread_.join();
  if (setting_.audience != nullptr) {
    setting_.audience->note_cluster(setting_.cluster.name, std::nullopt);
  }
}

void Worker::tell(News news) {
  const std::scoped_lock lock{mutex_};
  news_.push_back(std::move(news));
  client_.wake();
}

std::optional<Event> Worker::next_event() {
  const std::scoped_lock lock{mutex_};
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  if (events_.empty()) {
    return std::nullopt;
  }
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

std::optional<std::vector<Declaration>> Worker::take_declarations() {
  const std::scoped_lock lock{mutex_};
  return std::exchange(declarations_, std::nullopt);
}

void Worker::run(const std::stop_token& stop) {
  SystemClock clock{stop};
  for (const Collection& collection : collections) {
    watches_.emplace_back(collection, setting_.cluster.scheduler_name);
  }
  if (setting_.audience != nullptr) {
    setting_.audience->note_cluster(setting_.cluster.name, false);
  }
  Duration turn{};
  while (!stop.stop_requested()) {
    const Duration now = clock.steady();
    bridge_.set_time({clock.wall(), now});
    renew_credentials(now);
    client_.advance();
    hear_news();
    const bool current = watch(now);
    hear_answers(now, current);
    bridge_.work(current);
    hand_over();
    if (current) {
      caller_.start_due(now);
    }

    Duration wake = std::min(bridge_.next_wake(current), caller_.next_wake(now));
    for (const Watch& one : watches_) {
      wake = std::min(wake, one.next_wake(now));
    }
    turn =
        std::min(turn + turn_step, current && !caller_.has_backlog() ? longest_turn : brisk_turn);
    clock.sleep(now + turn - clock.steady());
    client_.wait(wake - clock.steady());
    turn = clock.steady() - now > turn + longest_turn ? Duration{} : turn;
  }
}

void Worker::renew_credentials(Duration now) {
  if (credentials_read_ && now < *credentials_read_ + credentials_interval) {
    return;
  }
  credentials_read_ = now;
  try {
    const Credentials credentials = load_credentials(setting_.cluster);
    client_.set_credentials(credentials);
    caller_.set_credentials(credentials);
  } catch (const InputError& error) {
    note_failure("read its credentials", {0, error.what()}, now);
  }
}

void Worker::note_failure(std::string_view what, const Reply& reply, Duration now) {
  if (warnings_.allows(now)) {
    log(Severity::warning, fmt::format("cluster {}: cannot {}: {}; still trying",
                                       setting_.cluster.name, what, describe(reply)));
  }
}

bool Worker::watch(Duration now) {
  bool current = true;
  for (Watch& one : watches_) {
    if (const std::optional<Reply> failure = one.advance(client_, bridge_.store(), now)) {
      note_failure(fmt::format("read {}", one.path()), *failure, now);
      credentials_read_.reset();
      troubled_ = true;
    }
    current &= one.is_current(now);
  }
  if (current && std::exchange(troubled_, false)) {
    log(Severity::info, fmt::format("cluster {}: connected, with {} nodes", setting_.cluster.name,
                                    bridge_.store().all(Kind::node).size()));
  }
  if (std::exchange(current_, current) != current && setting_.audience != nullptr) {
    setting_.audience->note_cluster(setting_.cluster.name, current);
  }
  return current;
}

void Worker::hear_answers(Duration now, bool current) {
  for (const std::uint64_t id : current ? std::vector<std::uint64_t>{} : caller_.call_off()) {
    bridge_.answer(id, {429, "it was not sent"});
  }
  for (const auto& [call, reply] : caller_.take_ended(now)) {
    if (setting_.audience != nullptr) {
      setting_.audience->note_call(setting_.cluster.name, reply.status);
    }
    if (reply.status == 401) {
      credentials_read_.reset();
    }
    // The rest come of races and of budgets, and are no trouble.
    if (!reply.ok() && reply.status != 404 && reply.status != 409 && reply.status != 429) {
      note_failure("write " + call.path, reply, now);
    }
    if (call.id != 0) {
      bridge_.answer(call.id, reply);
    }
  }
}

void Worker::hear_news() {
  std::unique_lock lock{mutex_};
  std::vector<News> all = std::exchange(news_, {});
  lock.unlock();
  for (News& news : all) {
    for (const auto& effects : news.effects) {
      bridge_.follow(*effects);
    }
    for (const auto& [event, reject] : news.rejects) {
      bridge_.refuse(event, reject);
    }
    if (news.policy) {
      bridge_.set_policy(*std::move(news.policy));
    }
    if (news.committed) {
      bridge_.outbox().commit(*news.committed);
    }
    if (news.verdicts) {
      bridge_.set_verdicts(*std::move(news.verdicts));
    }
  }
}

void Worker::hand_over() {
  Outbox& outbox = bridge_.outbox();
  for (const std::string& line : outbox.take_warnings()) {
    log(Severity::warning, fmt::format("cluster {}: {}", setting_.cluster.name, line));
  }
  for (Call& one : outbox.take_calls()) {
    caller_.add(std::move(one));
  }
  std::vector<Event> events = outbox.take_events();
  std::optional<std::vector<Declaration>> declarations = bridge_.take_declarations();
  if (events.empty() && !declarations) {
    return;
  }
  std::unique_lock lock{mutex_};
  std::ranges::move(events, std::back_inserter(events_));
  if (declarations) {
    declarations_ = std::move(declarations);
  }
  lock.unlock();
  setting_.wake();
}

}  // namespace weir::kubernetes
