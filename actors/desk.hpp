// Where the engine's caller finds the fleet's answer, or word that an actor has died.
#pragma once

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

  void deliver(Result result) { result_ = std::move(result); }

  /// The first failure is the cause, and stands for good.
  void fail(std::string cause) {
    const std::scoped_lock lock{mutex_};
    failure_ = failure_.value_or(std::move(cause));
  }

  /// Calls `ask`, which returns once the actors are at rest. Throws EngineFailure; after one, it
  /// asks no more.
  template <typename Ask>
  Result await(Ask ask) {
    if (!failure_) {
      ask();
    }
    if (failure_ || !result_) {
      throw EngineFailure(failure_.value_or("the actors came to rest without an answer"));
    }
    return *std::exchange(result_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<Result> result_;
  std::optional<std::string> failure_;
};

}  // namespace weir::actors
