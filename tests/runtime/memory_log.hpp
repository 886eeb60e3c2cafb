// A journal's chunks in memory, at positions with gaps, and a reader of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "codec/snapshot_codec.hpp"
#include "runtime/ports.hpp"

namespace weir::test {

struct Shelf {
  /// Each chunk has a gap on either side, as Kafka's transaction markers leave them.
  static constexpr std::int64_t stride = 3;

  [[nodiscard]] Extent extent() const { return {first, stride * std::ssize(chunks)}; }
  /// Frees what lies before this position.
  void trim(std::int64_t before);
  /// Of those that have not been trimmed.
  [[nodiscard]] std::vector<JournalItem> items(ItemKind kind) const;

  std::vector<std::string> chunks;
  std::int64_t first = 0;
};

class ShelfReader : public JournalLog {
 public:
  /// `wait` is called when there is nothing to read.
  explicit ShelfReader(
      const Shelf& shelf, std::function<void()> wait = [] {})
      : shelf_(shelf), wait_(std::move(wait)) {}

  Extent extent() override { return shelf_.extent(); }
  void seek(std::int64_t position) override { position_ = position; }
  std::optional<JournalRecord> read() override;
  [[nodiscard]] std::int64_t position() const override { return position_; }
  [[nodiscard]] std::string describe(std::int64_t position) const override {
    return "position " + std::to_string(position);
  }

 private:
  const Shelf& shelf_;
  std::function<void()> wait_;
  std::int64_t position_ = 0;
};

}  // namespace weir::test
