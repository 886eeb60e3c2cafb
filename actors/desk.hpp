// Where the engine's caller waits for the fleet's answer, or for word that an actor has died.
#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "actors/engine.hpp"
#include "core/fleet/fleet.hpp"

namespace weir::actors {

class Desk {
 public:
  using Result = Fleet::Result;

  void deliver(Result result) {
    leave([&] { result_ = std::move(result); });
  }

  /// The first failure is the cause, and stands for good.
  void fail(std::string cause) {
    leave([&] { failure_ = failure_.value_or(std::move(cause)); });
  }

  /// Calls `ask` and waits for the answer. Throws EngineFailure; after one, it asks no more.
  template <typename Ask>
  Result await(Ask ask) {
    std::unique_lock lock(mutex_);
    if (!failure_) {
      ask();
    }
    changed_.wait(lock, [&] { return result_ || failure_; });
    if (failure_ || !result_) {
      throw EngineFailure(failure_.value_or(""));
    }
    Result result = std::move(*result_);
    result_.reset();
    return result;
  }

 private:
  template <typename Note>
  void leave(Note note) {
    {
      const std::lock_guard lock(mutex_);
      note();
    }
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Result> result_;
  std::optional<std::string> failure_;
};

}  // namespace weir::actors
