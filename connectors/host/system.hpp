// Descriptors, the kernel's small files, and errors that say which privilege is missing.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "core/model/units.hpp"

namespace weir::host {

class Descriptor {
 public:
  /// Throws for one that is negative, with `what` and errno.
  Descriptor(int descriptor, std::string_view what);
  ~Descriptor() { close(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

  [[nodiscard]] int get() const { return descriptor_; }
  void close() {
    if (descriptor_ >= 0) {
      ::close(std::exchange(descriptor_, -1));
    }
  }

 private:
  int descriptor_;
};

/// Throws "cannot WHAT: CAUSE". After a denial it adds that the agent needs `privilege`.
[[noreturn]] void fail(std::string_view what, int error, std::string_view privilege = "root");

/// None if it cannot be read.
std::optional<std::string> read_text(const std::filesystem::path& file);
std::optional<std::int64_t> read_number(const std::filesystem::path& file);
void write_text(const std::filesystem::path& file, std::string_view text);

Duration steady_now();
/// Throws if a stop is asked for.
void pause(Duration duration, const std::stop_token& stop);

}  // namespace weir::host
