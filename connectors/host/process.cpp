#include "connectors/host/process.hpp"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "codec/time.hpp"
#include "connectors/host/system.hpp"

namespace weir::host {
namespace {

constexpr off_t output_shown = 400;
constexpr int exit_not_run = 127;

/// All is prepared beforehand: in a program with threads, a new child may not even allocate.
struct Child {
  std::vector<char*> arguments;
  std::vector<Descriptor> doors;
  Descriptor input;
  Descriptor output;
  Descriptor failure{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "run a hook"};  // Gets an errno.

  [[noreturn]] void become() const {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGPIPE, SIG_DFL);
    setsid();
    // A restarted agent must not find the hook still at work. What the hook has forked lives on.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const bool ready =
        std::ranges::all_of(
            doors, [](const Descriptor& door) { return write(door.get(), "0", 1) == 1; }) &&
        dup2(input.get(), STDIN_FILENO) >= 0 && dup2(output.get(), STDOUT_FILENO) >= 0 &&
        dup2(output.get(), STDERR_FILENO) >= 0;
    if (ready) {
      // Libraries open sockets that a workload would otherwise inherit, with the agent's rights.
      close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
      execv(arguments.front(), arguments.data());
    }
    eventfd_write(failure.get(), static_cast<eventfd_t>(errno));
    _exit(exit_not_run);
  }
};

/// Whether it has exited. It is left to be reaped, so that its id stays its own.
bool await_exit(pid_t process, std::optional<Duration> limit, const std::stop_token& stop) {
  const Descriptor exited{static_cast<int>(syscall(SYS_pidfd_open, process, 0)), "wait for a hook"};
  const Descriptor stopped{eventfd(0, EFD_CLOEXEC), "wait for a hook"};
  const std::stop_callback wake{stop, [&] { eventfd_write(stopped.get(), 1); }};
  std::array<pollfd, 2> waits{{{exited.get(), POLLIN}, {stopped.get(), POLLIN}}};
  const auto milliseconds =
      limit ? std::min<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(*limit).count(),
                                     INT_MAX)
            : -1;
  TEMP_FAILURE_RETRY(poll(waits.data(), waits.size(), static_cast<int>(milliseconds)));
  return waits.front().revents != 0;
}

std::string last_words(const Descriptor& output, off_t from) {
  const off_t end = lseek(output.get(), 0, SEEK_END);
  from = std::clamp(end - output_shown, std::min(from, end), end);
  std::string text(static_cast<std::size_t>(end - from), ' ');
  if (pread(output.get(), text.data(), text.size(), from) < 0) {
    return "";
  }
  absl::StripAsciiWhitespace(&text);
  return text.empty() ? "" : ": " + text.substr(text.rfind('\n') + 1);
}

}  // namespace

void run_program(const Launch& launch, const std::stop_token& stop) {
  std::vector<std::string> words = launch.arguments;
  Child child{.input = {memfd_create("input", MFD_CLOEXEC), "run a hook"},
              .output = {open(launch.output.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC,
                              S_IRUSR | S_IWUSR),
                         "open " + launch.output.string()}};
  for (std::string& word : words) {
    child.arguments.push_back(word.data());
  }
  child.arguments.push_back(nullptr);
  for (const std::filesystem::path& door : launch.cgroup_doors) {
    child.doors.emplace_back(open(door.c_str(), O_WRONLY | O_CLOEXEC), "open " + door.string());
  }
  if (pwrite(child.input.get(), launch.input.data(), launch.input.size(), 0) !=
      std::ssize(launch.input)) {
    fail("write a hook's input", errno);
  }
  const off_t output_before = lseek(child.output.get(), 0, SEEK_END);

  const pid_t process = fork();
  if (process == 0) {
    child.become();
  }
  if (process < 0) {
    fail("run " + words.front(), errno);
  }
  const bool exited = await_exit(process, launch.limit, stop);
  if (!exited) {
    kill(-process, SIGKILL);
    kill(process, SIGKILL);
  }
  // One that hangs in the kernel, as on a lost GPU or mount, does not even die.
  int status = 0;
  if (exited || await_exit(process, std::chrono::seconds{2}, {})) {
    waitpid(process, &status, 0);
  }

  if (eventfd_t error = 0; eventfd_read(child.failure.get(), &error) == 0) {
    fail("run " + words.front(), static_cast<int>(error), "the right to execute it");
  }
  if (!exited) {
    pause({}, stop);
    throw std::runtime_error(fmt::format("it did not end within {}, and was killed{}",
                                         duration_text(launch.limit.value_or(Duration{})),
                                         last_words(child.output, output_before)));
  }
  if (WIFSIGNALED(status)) {
    throw std::runtime_error(fmt::format("ended by signal {}{}", WTERMSIG(status),
                                         last_words(child.output, output_before)));
  }
  if (status != 0) {
    throw ExitStatus(fmt::format("exit status {}{}", WEXITSTATUS(status),
                                 last_words(child.output, output_before)));
  }
}

}  // namespace weir::host
