// A journal in one file: that of a standalone Weir, or a recording.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "codec/config.hpp"
#include "connectors/file/journal_frames.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// Needs `standalone.directory`.
std::filesystem::path standalone_journal(const Config& config);

/// Takes no lock, and may be used while Weir writes and trims the file. `read` never waits.
class JournalFileReader final : public JournalLog {
 public:
  /// Throws InputError for a file that cannot be opened or is no journal, and JournalError for one
  /// whose header is damaged or newer, or a recording that is cut short.
  explicit JournalFileReader(const std::filesystem::path& path);

  Extent extent() override;
  void seek(std::int64_t position) override;
  /// A stretch in which no frame can be made out is handed out as one empty chunk.
  std::optional<JournalRecord> read() override;
  [[nodiscard]] std::int64_t position() const override { return position_; }
  [[nodiscard]] std::string describe(std::int64_t position) const override;

  [[nodiscard]] const Frames& frames() const { return frames_; }

 private:
  void refresh();
  [[noreturn]] void vanished(std::string_view how) const;

  Frames frames_;
  std::int64_t end_;
  std::int64_t position_;
};

/// Writes a recording. Until `finish`, whatever was at the path stays as it was. Throws
/// std::system_error.
class JournalFileWriter {
 public:
  explicit JournalFileWriter(std::filesystem::path path);
  ~JournalFileWriter();
  JournalFileWriter(const JournalFileWriter&) = delete;
  JournalFileWriter& operator=(const JournalFileWriter&) = delete;

  void append(std::string_view chunk);
  void finish();

 private:
  std::filesystem::path path_;
  FileHeader header_ = FileHeader::make();
  File draft_;
  std::int64_t end_ = 0;
};

}  // namespace weir
