// Runs the actors: on the thread that calls the engine, and on helpers if there are to be more.
#pragma once

#include <caf/detail/simple_actor_clock.hpp>
#include <caf/execution_unit.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace weir::actors {

/// In place of CAF's schedulers, which hand every tick to another thread and back, and wake a
/// timer thread for each actor that ends. No actor here sets a timer.
class Crew final : public caf::scheduler::abstract_coordinator {
 public:
  Crew(caf::actor_system& system, unsigned threads);

  /// Returns once no actor has mail, or is at work.
  void work();

  void enqueue(caf::resumable* actor) override;
  caf::actor_clock& clock() noexcept override { return clock_; }
  void start() override;
  void stop() override;

 private:
  class Hand final : public caf::execution_unit {
   public:
    explicit Hand(Crew& crew) : execution_unit(&crew.system()), crew_(crew) {}
    void exec_later(caf::resumable* actor) override { crew_.enqueue(actor); }

   private:
    Crew& crew_;
  };

  template <typename Done>
  void work_until(Done done);

  unsigned threads_;
  caf::detail::simple_actor_clock clock_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<caf::resumable*> ready_;  // Holds a reference to each.
  std::size_t at_work_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace weir::actors
