#include "connectors/file/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace weir {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, DEFFILEMODE)) {
  if (descriptor_ < 0) {
    fail("open");
  }
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

std::int64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) {
    fail("examine");
  }
  return status.st_size;
}

bool File::in_place() const {
  struct stat open{};
  struct stat named{};
  return ::fstat(descriptor_, &open) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

std::string File::read(std::int64_t offset, std::int64_t length) const {
  std::string bytes(static_cast<std::size_t>(length), '\0');
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = ::pread(descriptor_, &bytes[done], bytes.size() - done,
                                  offset + static_cast<std::int64_t>(done));
    if (count == 0) {
      break;
    }
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      fail("read");
    }
  }
  bytes.resize(done);
  return bytes;
}

void File::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
      offset += count;
    } else if (errno != EINTR) {
      fail("write");
    }
  }
}

void File::truncate(std::int64_t size) const {
  if (::ftruncate(descriptor_, size) != 0) {
    fail("truncate");
  }
}

void File::sync() const {
  if (::fdatasync(descriptor_) != 0) {
    fail("write to the disk");
  }
}

void File::sync_directory() const {
  const File directory{std::filesystem::absolute(path_).parent_path(), O_RDONLY | O_DIRECTORY};
  if (::fsync(directory.descriptor_) != 0) {
    directory.fail("write to the disk");
  }
}

bool File::try_lock() const {
  const bool locked = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno != EWOULDBLOCK) {
    fail("lock");
  }
  return locked;
}

void File::fail(std::string_view action) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("{}: cannot {}", path_.string(), action));
}

}  // namespace weir
