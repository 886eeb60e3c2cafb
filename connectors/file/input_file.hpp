// Reads a file, a pipe or standard input: whole, or a line at a time in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

/// UTF-8 text; a byte order mark is skipped. Every failure is an InputError that names the file.
class InputFile {
 public:
  struct Line {
    std::uint64_t number = 0;
    std::string_view text;  // Without its LF. Valid until the next read; empty if too long.
    bool too_long = false;
  };

  /// "-" is standard input.
  explicit InputFile(const std::string& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_terminal() const;

  std::string read_all(std::size_t max_bytes);

  /// Calls `before_waiting` each time that it needs input which has not arrived yet.
  std::optional<Line> read_line(std::size_t max_bytes, const std::function<void()>& before_waiting);

 private:
  [[nodiscard]] bool ready() const;
  void read_more();
  void skip_byte_order_mark(std::string_view& text) const;

  std::string name_;
  int descriptor_;
  std::string buffer_;
  std::size_t consumed_ = 0;  // Bytes of the buffer that earlier lines took.
  std::uint64_t lines_ = 0;
  bool ended_ = false;
};

}  // namespace weir
