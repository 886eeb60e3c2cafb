// The input of a standalone Weir: the lines of two files, as they are appended.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "connectors/file/file.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// One file. A line counts once its line feed is there.
class Tail {
 public:
  /// Creates the file if it is missing.
  explicit Tail(const std::filesystem::path& path);

  void seek(const std::vector<InputPosition>& positions);
  std::optional<Record> next(Duration steady);
  void add_positions(std::vector<InputPosition>& positions) const;
  /// As in Progress.
  [[nodiscard]] std::optional<Duration> read_until() const { return read_until_; }

 private:
  /// Stands for the partition in an InputPosition.
  enum class Measure : std::uint8_t { bytes, lines, fingerprint };

  std::optional<Record> take_line();
  bool read_more(Duration steady);
  [[nodiscard]] std::string bytes_before(std::int64_t offset) const;
  [[nodiscard]] Record record_at(std::int64_t line) const;

  File file_;
  // Just past the last whole line. The fingerprint is of the bytes before that, and tells whether
  // this is still the file that was being read.
  std::int64_t offset_ = 0;
  std::int64_t lines_ = 0;
  std::int64_t fingerprint_;
  std::string behind_;
  std::string buffer_;
  std::size_t taken_ = 0;     // Of the buffer.
  std::int64_t dropped_ = 0;  // Of a line that is too long, between `offset_` and the buffer.
  std::optional<Duration> saw_end_;
  std::optional<Duration> read_until_;
};

class LineSource final : public Source {
 public:
  LineSource(const std::filesystem::path& directory, Clock& clock);

  void seek(const std::vector<InputPosition>& positions) override;
  std::optional<Record> next(Input input) override;
  void wait() override;
  [[nodiscard]] Progress progress(Input input) const override;
  [[nodiscard]] std::vector<InputPosition> positions() const override;

 private:
  Clock& clock_;
  std::array<Tail, 2> tails_;  // By Input.
  Duration last_look_{};
  Duration unbroken_since_{};
};

}  // namespace weir
