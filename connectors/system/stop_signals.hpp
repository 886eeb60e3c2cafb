// Turns SIGTERM and SIGINT into a request to stop.
#pragma once

#include <stop_token>
#include <thread>

namespace weir {

/// Make it before any other thread, so that all of them leave the signals to it.
///
/// A library may sit in a call that nothing interrupts, such as a name lookup. So a second signal,
/// or five seconds, end the process on the spot: whatever was not committed is read again.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

 private:
  void listen(const std::stop_token& done);

  std::stop_source stop_;
  std::jthread thread_;
};

}  // namespace weir
