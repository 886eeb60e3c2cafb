#include "connectors/file/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "codec/config.hpp"

namespace weir {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{64} * 1024;

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    throw InputError(fmt::format("{}: cannot open: {}", name_, std::strerror(errno)));
  }
}

InputFile::~InputFile() {
  ::close(descriptor_);
}

bool InputFile::is_terminal() const {
  return ::isatty(descriptor_) == 1;
}

std::string InputFile::read_all(std::size_t max_bytes) {
  while (!ended_) {
    read_more();
    if (buffer_.size() > max_bytes) {
      throw InputError(fmt::format("{}: larger than the limit of {} bytes", name_, max_bytes));
    }
  }
  std::string_view text = buffer_;
  skip_byte_order_mark(text);
  buffer_.erase(0, buffer_.size() - text.size());
  return std::move(buffer_);
}

std::optional<InputFile::Line> InputFile::read_line(std::size_t max_bytes,
                                                    const std::function<void()>& before_waiting) {
  bool too_long = false;
  std::size_t end = buffer_.find('\n', consumed_);
  while (end == std::string::npos && !ended_) {
    too_long = too_long || buffer_.size() - consumed_ > max_bytes;
    buffer_.erase(0, too_long ? buffer_.size() : consumed_);
    consumed_ = 0;
    if (!ready()) {
      before_waiting();
    }
    const std::size_t searched = buffer_.size();
    read_more();
    end = buffer_.find('\n', searched);
  }
  if (consumed_ == buffer_.size() && !too_long) {
    return std::nullopt;
  }

  std::string_view text = std::string_view(buffer_).substr(consumed_, end - consumed_);
  consumed_ = end == std::string::npos ? buffer_.size() : end + 1;
  if (++lines_ == 1) {
    skip_byte_order_mark(text);
  }
  if (too_long || text.size() > max_bytes) {
    return Line{.number = lines_, .too_long = true};
  }
  return Line{.number = lines_, .text = text};
}

bool InputFile::ready() const {
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return ::poll(&request, 1, 0) > 0;
}

void InputFile::read_more() {
  std::array<char, chunk_bytes> chunk;
  ssize_t count = 0;
  while ((count = ::read(descriptor_, chunk.data(), chunk.size())) < 0) {
    if (errno != EINTR) {
      throw InputError(fmt::format("{}: cannot read: {}", name_, std::strerror(errno)));
    }
  }
  buffer_.append(chunk.data(), static_cast<std::size_t>(count));
  ended_ = count == 0;
}

void InputFile::skip_byte_order_mark(std::string_view& text) const {
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (text.starts_with(utf8_mark)) {
    text.remove_prefix(utf8_mark.size());
  } else if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{}:1: the file is UTF-16; save it as UTF-8", name_));
  }
}

}  // namespace weir
