// An open file, read and written at given offsets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace weir {

/// Every failure is a std::system_error that names the file.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  ~File();
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::int64_t size() const;
  /// Whether its path still leads to it.
  [[nodiscard]] bool in_place() const;

  /// Shorter only at the end of the file.
  [[nodiscard]] std::string read(std::int64_t offset, std::int64_t length) const;
  void write(std::int64_t offset, std::string_view bytes) const;
  void truncate(std::int64_t size) const;
  /// Returns once what was written is on the disk.
  void sync() const;
  /// Makes a new name of the file last.
  void sync_directory() const;
  /// Exclusive, and held until the file is closed or the process dies.
  [[nodiscard]] bool try_lock() const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace weir
