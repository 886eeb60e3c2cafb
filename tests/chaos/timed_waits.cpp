// Preloaded beside libfaketime, which shifts the clock from which librdkafka works out a deadline
// but not the C11 call that waits for it. As under a real jump, a wait that is under way ends early
// when the clock goes ahead, and drags on when it goes back.
#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <ctime>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  using namespace std::chrono;
  const nanoseconds left = seconds{deadline->tv_sec} + nanoseconds{deadline->tv_nsec} -
                           system_clock::now().time_since_epoch();
  const nanoseconds slice = std::clamp<nanoseconds>(left, 0s, 200ms);
  const nanoseconds end = steady_clock::now().time_since_epoch() + slice;
  const timespec until{.tv_sec = end / 1s, .tv_nsec = (end % 1s).count()};
  // glibc's C11 types are the POSIX ones.
  const int error =
      pthread_cond_clockwait(std::bit_cast<pthread_cond_t*>(condition),
                             std::bit_cast<pthread_mutex_t*>(mutex), CLOCK_MONOTONIC, &until);
  const bool passed = system_clock::now().time_since_epoch() >=
                      seconds{deadline->tv_sec} + nanoseconds{deadline->tv_nsec};
  // Otherwise it counts as a spurious wake-up, and the caller waits again.
  return error != 0 && passed ? thrd_timedout : thrd_success;
}
