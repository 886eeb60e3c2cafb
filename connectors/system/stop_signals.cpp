#include "connectors/system/stop_signals.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "runtime/log.hpp"

namespace weir {
namespace {

constexpr timespec grace{.tv_sec = 5};

sigset_t stopping_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

}  // namespace

StopSignals::StopSignals() {
  const sigset_t signals = stopping_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  thread_ = std::jthread{[this](const std::stop_token& done) { listen(done); }};
}

StopSignals::~StopSignals() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
}

void StopSignals::listen(const std::stop_token& done) {
  const sigset_t signals = stopping_signals();
  int signal = 0;
  sigwait(&signals, &signal);
  if (done.stop_requested()) {
    return;
  }
  log(Severity::info, signal == SIGTERM ? "stopping on SIGTERM" : "stopping on SIGINT");
  stop_.request_stop();
  sigtimedwait(&signals, nullptr, &grace);
  if (!done.stop_requested()) {
    log(Severity::warning, "stopped without waiting any longer for Kafka");
    std::_Exit(EXIT_SUCCESS);
  }
}

}  // namespace weir
