#include "tests/dst/timeline.hpp"

#include <utility>

namespace weir::dst {

void Timeline::after(Duration delay, std::function<void()> action) {
  agenda_.emplace(now_ + delay, std::move(action));
}

void Timeline::run_for(Duration length) {
  const Duration end = now_ + length;
  while (!agenda_.empty() && agenda_.begin()->first <= end) {
    const auto action = agenda_.extract(agenda_.begin());
    now_ = action.key();
    action.mapped()();
  }
  now_ = end;
}

Strand::Strand(std::function<void()> body)
    : thread_([this, body = std::move(body)] {
        await(true);
        try {
          if (!killed_) {
            body();
          }
        } catch (...) {
          failure_ = killed_ ? nullptr : std::current_exception();
        }
        ended_ = true;
        hand_over(false);
      }) {}

Strand::~Strand() {
  kill();
}

void Strand::resume() {
  if (!ended_) {
    hand_over(true);
    await(false);
  }
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void Strand::kill() {
  if (!ended_) {
    killed_ = true;
    hand_over(true);
    await(false);
  }
}

void Strand::pause() {
  hand_over(false);
  await(true);
  if (killed_) {
    throw Killed{};
  }
}

void Strand::hand_over(bool to_body) {
  const std::scoped_lock lock{mutex_};
  body_runs_ = to_body;
  turned_.notify_one();
}

void Strand::await(bool as_body) {
  std::unique_lock lock{mutex_};
  turned_.wait(lock, [&] { return body_runs_ == as_body; });
}

}  // namespace weir::dst
