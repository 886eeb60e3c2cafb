#include "connectors/host/system.hpp"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "connectors/system/clock.hpp"

namespace weir::host {

Descriptor::Descriptor(int descriptor, std::string_view what) : descriptor_(descriptor) {
  if (descriptor < 0) {
    fail(what, errno);
  }
}

void fail(std::string_view what, int error, std::string_view privilege) {
  const bool denied = error == EPERM || error == EACCES;
  throw std::runtime_error(
      fmt::format("cannot {}: {}{}", what, std::generic_category().message(error),
                  denied ? fmt::format(" (the agent needs {})", privilege) : ""));
}

std::optional<std::string> read_text(const std::filesystem::path& file) {
  const std::ifstream in{file};
  std::ostringstream text;
  text << in.rdbuf();
  return in ? std::optional{std::move(text).str()} : std::nullopt;
}

std::optional<std::int64_t> read_number(const std::filesystem::path& file) {
  std::int64_t number = 0;
  return absl::SimpleAtoi(read_text(file).value_or(""), &number) ? std::optional{number}
                                                                 : std::nullopt;
}

void write_text(const std::filesystem::path& file, std::string_view text) {
  const std::string what = fmt::format("write '{}' to {}", text, file.string());
  const Descriptor out{open(file.c_str(), O_WRONLY | O_CLOEXEC), what};
  if (write(out.get(), text.data(), text.size()) < 0) {
    fail(what, errno);
  }
}

Duration steady_now() {
  return SystemClock{{}}.steady();
}

void pause(Duration duration, const std::stop_token& stop) {
  SystemClock{stop}.sleep(duration);
  if (stop.stop_requested()) {
    throw std::runtime_error("a later command has withdrawn this one");
  }
}

}  // namespace weir::host
