#include "connectors/http/window.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/log.hpp"

namespace weir::http {
namespace {

/// Effects and events that may wait for the board. Changes go before reads, and cost less to apply
/// than to decide, so only a board's thread that gets no processor lets them come near this.
constexpr std::size_t most_weight = 2'000'000;
constexpr std::chrono::milliseconds slow_stream_pause{20};

}  // namespace

Window::Window(Config shard, std::string address, Meters& meters)
    : config_(std::move(shard)),
      address_(std::move(address)),
      meters_(meters, name()),
      thread_([this](const std::stop_token& stop) { work(stop); }) {}

Window::~Window() {
  stop();
}

void Window::stop() {
  if (thread_.joinable()) {
    thread_.request_stop();
    thread_.join();
  }
}

Standing Window::standing() const {
  const std::scoped_lock lock{mutex_};
  Standing now = standing_;
  now.stalled =
      now.stance == Stance::owner && std::chrono::steady_clock::now() - pulse_ > longest_turn;
  return now;
}

void Window::read(std::shared_ptr<Responder> responder, Reader reader) {
  const std::scoped_lock lock{mutex_};
  reads_.push_back({std::move(responder), std::move(reader)});
  work_waits_.notify_one();
}

void Window::read_first(std::shared_ptr<Responder> responder, Reader reader) {
  const std::scoped_lock lock{mutex_};
  reads_.push_front({std::move(responder), std::move(reader)});
  work_waits_.notify_one();
}

void Window::stream(view::Query query, const std::shared_ptr<Responder>& responder) {
  read(responder, [this, query = std::move(query), responder](const view::Board& board) {
    streams_.add(board, query, responder);
  });
}

void Window::begin(const Image* image, const std::string& owner) {
  feed(0, [this, copy = image != nullptr ? copy_for_mirror(*image) : nullptr, owner] {
    streams_.end_all();
    board_.reset();
    board_ = std::make_unique<view::Board>(name(), copy);
    const std::scoped_lock lock{mutex_};
    standing_.owner = owner;
    standing_.epoch = copy ? copy->epoch : 0;
    standing_.tick = board_->tick();
  });
}

void Window::see(CommittedTick committed) {
  const std::size_t weight = 1 + committed.effects.size() + committed.tick->events.size();
  feed(weight, [this, committed = std::move(committed)]() mutable { take(std::move(committed)); });
}

/// It shows only once the board has caught up with it.
void Window::take_stance(Stance stance, std::function<void()> wake) {
  const std::int64_t posts = inbox_.set_waker(std::move(wake));
  feed(0, [this, stance, posts] {
    inbox_.abandon(posts);
    streams_.end_all();
    meters_.set_owner(stance == Stance::owner);
    const std::scoped_lock lock{mutex_};
    standing_.stance = stance;
    pulse_ = std::chrono::steady_clock::now();
  });
}

void Window::pulse(bool events, bool metrics) {
  meters_.pulse(events, metrics);
  const std::scoped_lock lock{mutex_};
  pulse_ = std::chrono::steady_clock::now();
}

void Window::feed(std::size_t weight, std::function<void()> apply) {
  std::unique_lock lock{mutex_};
  room_.wait(lock, [this] { return weight_ < most_weight; });
  changes_.push_back({std::move(apply), weight});
  weight_ += weight;
  work_waits_.notify_one();
}

/// Each round takes all changes that were there, one read, and a part of each stream.
void Window::work(const std::stop_token& stop) {
  const LogSubject subject{name()};
  for (Streams::Rest rest = Streams::Rest::nothing;;) {
    std::unique_lock lock{mutex_};
    const auto has_work = [this] { return !changes_.empty() || !reads_.empty(); };
    if (rest == Streams::Rest::nothing) {
      work_waits_.wait(lock, stop, has_work);
    } else if (rest == Streams::Rest::held_up) {
      work_waits_.wait_for(lock, stop, slow_stream_pause, has_work);
    }
    const bool last_round = stop.stop_requested();
    std::deque<Change> changes = std::exchange(changes_, {});
    std::optional<Read> read;
    if (!reads_.empty()) {
      read = std::move(reads_.front());
      reads_.pop_front();
    }
    lock.unlock();

    for (Change& change : changes) {
      apply(std::move(change));
    }
    if (last_round) {
      return;
    }
    if (read && read->responder->wanted()) {
      answer(*read);
    }
    rest = board_ ? streams_.pump(*board_) : Streams::Rest::nothing;
  }
}

void Window::apply(Change change) {
  try {
    std::exchange(change.apply, nullptr)();
  } catch (const std::exception& error) {
    log(Severity::error, fmt::format("the API's view has failed, which is a fault in Weir: {}; "
                                     "scheduling goes on, and a restart brings the view back",
                                     error.what()));
    board_.reset();
    streams_.end_all();
  }
  const std::scoped_lock lock{mutex_};
  weight_ -= change.weight;
  room_.notify_one();
}

void Window::take(CommittedTick committed) {
  {
    const std::scoped_lock lock{mutex_};
    standing_.owner = committed.owner;
    standing_.epoch = committed.tick->epoch;
    standing_.tick = committed.tick->number;
  }
  meters_.count_input(committed);
  const bool decided_here = committed.step_time.has_value();
  const Receipts receipts = std::move(committed.receipts);
  if (board_) {
    board_->take(std::move(committed));
    if (decided_here) {
      meters_.count_decisions(*board_);
    }
  }
  for (const auto& [number, reject] : receipts) {
    if (const std::optional<Post> post = inbox_.redeem(number)) {
      answer({post->responder,
              [&](view::Board& board) { post->responder->send(post->answer(board, reject)); }});
    }
  }
}

void Window::answer(const Read& read) {
  try {
    if (!board_) {
      throw std::runtime_error("the view is lost; the log has the cause");
    }
    read.reader(*board_);
  } catch (const view::BadQuery& bad) {
    read.responder->send(refusal(Code::bad_request, bad.what(), bad.parameter()));
  } catch (const view::NotFound& missing) {
    read.responder->send(refusal(Code::not_found, missing.what()));
  } catch (const std::exception& error) {
    read.responder->send(refusal(Code::failed, fmt::format("a fault in Weir: {}", error.what())));
  }
}

}  // namespace weir::http
