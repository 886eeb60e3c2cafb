#include "tests/runtime/memory_log.hpp"

namespace weir::test {

void Shelf::trim(std::int64_t before) {
  for (; first < before; first += stride) {
    std::string{}.swap(chunks.at(static_cast<std::size_t>(first / stride)));
  }
}

std::vector<JournalItem> Shelf::items(ItemKind kind) const {
  JournalReader reader;
  std::vector<JournalItem> result;
  for (auto index = static_cast<std::size_t>(first / stride); index < chunks.size(); ++index) {
    std::optional<JournalItem> item = reader.read(chunks[index]);
    if (item && item->label.kind == kind) {
      result.push_back(std::move(*item));
    }
  }
  return result;
}

std::optional<JournalRecord> ShelfReader::read() {
  const Extent extent = shelf_.extent();
  if (position_ < extent.first || position_ > extent.end) {
    throw JournalError(describe(position_) + " no longer exists");
  }
  const std::int64_t index = (position_ + 1) / Shelf::stride;
  if (index == std::ssize(shelf_.chunks)) {
    position_ = extent.end;
    wait_();
    return std::nullopt;
  }
  position_ = (index + 1) * Shelf::stride;
  return JournalRecord{(index * Shelf::stride) + 1, shelf_.chunks[static_cast<std::size_t>(index)]};
}

}  // namespace weir::test
