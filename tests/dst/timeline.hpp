// Simulated time for blocking code: each strand has a thread, but only one of them ever runs.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "core/model/units.hpp"

namespace weir::dst {

class Timeline {
 public:
  [[nodiscard]] Duration now() const { return now_; }
  /// Actions of one moment run in the order in which they were added.
  void after(Duration delay, std::function<void()> action);
  void run_for(Duration length);

 private:
  Duration now_{};
  std::multimap<Duration, std::function<void()>> agenda_;
};

/// Unwinds a strand. It is no std::exception, so that the code under test cannot handle it.
struct Killed {};

/// Its calls but `pause` are for the timeline's own thread.
class Strand {
 public:
  /// The body starts with the first `resume`.
  explicit Strand(std::function<void()> body);
  ~Strand();
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;

  /// Runs the body until it pauses or ends, and throws whatever ended it.
  void resume();
  void kill();
  [[nodiscard]] bool ended() const { return ended_; }

  /// For the body. Throws Killed.
  void pause();

 private:
  void hand_over(bool to_body);
  void await(bool as_body);

  std::mutex mutex_;
  std::condition_variable turned_;
  bool body_runs_ = false;
  bool killed_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace weir::dst
