// The journal of a standalone Weir: one file, to which a transaction is one write and one sync.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "connectors/file/decision_file.hpp"
#include "connectors/file/journal_file.hpp"
#include "runtime/ports.hpp"

namespace weir {

/// Only the holder of the directory's lock may claim it. A full disk is a CommitFailed.
class LocalJournal final : public Journal {
 public:
  /// Creates the file if it is missing. The decisions go beside it.
  LocalJournal(const std::filesystem::path& path, Clock& clock);

  Extent extent() override { return reader_.extent(); }
  void seek(std::int64_t position) override { reader_.seek(position); }
  std::optional<JournalRecord> read() override;
  [[nodiscard]] std::int64_t position() const override { return reader_.position(); }
  [[nodiscard]] std::string describe(std::int64_t position) const override {
    return reader_.describe(position);
  }

  /// Cuts off a torn last write, and delivers the decisions that a crash held up.
  std::int64_t claim() override;
  void resign() override { owned_.reset(); }

  void begin() override;
  void append(std::string_view chunk) override;
  void publish(std::string_view key, std::string_view decision) override;
  std::int64_t commit(const std::vector<InputPosition>& positions) override;

  /// Copies what is kept to a new file, but only once that is no more than what goes.
  void trim(std::int64_t before) override;
  [[nodiscard]] bool disturbed() const override { return false; }

 private:
  struct Owned {
    File journal;
    DecisionFile decisions;
  };

  [[nodiscard]] const Frames& frames() const { return reader_.frames(); }
  [[nodiscard]] Commit last_commit() const;
  void add_frame(FrameKind kind, std::string_view payload);
  void copy_from(std::int64_t before, const std::filesystem::path& to) const;

  std::filesystem::path path_;
  Clock& clock_;
  JournalFileReader reader_;
  std::optional<Owned> owned_;
  std::int64_t end_ = 0;
  std::string open_frames_;
  Commit open_commit_;
};

}  // namespace weir
