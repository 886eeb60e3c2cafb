#include "actors/crew.hpp"

#include <caf/resumable.hpp>

#include <limits>

namespace weir::actors {

Crew::Crew(caf::actor_system& system, unsigned threads)
    : abstract_coordinator(system), threads_(threads) {}

template <typename Done>
void Crew::work_until(Done done) {
  Hand hand{*this};
  std::unique_lock lock{mutex_};
  while (true) {
    changed_.wait(lock, [&] { return !ready_.empty() || done(); });
    if (ready_.empty()) {
      return;
    }
    caf::resumable* actor = ready_.front();
    ready_.pop_front();
    ++at_work_;
    lock.unlock();
    if (actor->resume(&hand, std::numeric_limits<std::size_t>::max()) ==
        caf::resumable::resume_later) {
      enqueue(actor);
    } else {
      intrusive_ptr_release(actor);
    }
    lock.lock();
    if (--at_work_ == 0 && ready_.empty()) {
      changed_.notify_all();
    }
  }
}

void Crew::work() {
  work_until([this] { return at_work_ == 0; });
}

void Crew::enqueue(caf::resumable* actor) {
  const std::scoped_lock lock{mutex_};
  ready_.push_back(actor);
  // A lone actor is taken by the thread that wrote to it, sooner than another could wake.
  if (ready_.size() > 1 && at_work_ < threads_) {
    changed_.notify_one();
  }
}

void Crew::start() {
  abstract_coordinator::start();
  while (helpers_.size() + 1 < threads_) {
    helpers_.emplace_back([this] { work_until([this] { return stopping_; }); });
  }
}

void Crew::stop() {
  work();
  stop_actors();
  {
    const std::scoped_lock lock{mutex_};
    stopping_ = true;
  }
  changed_.notify_all();
  helpers_.clear();
}

}  // namespace weir::actors
