// Protobuf's wire format, read and written in place. Only samples are worth the trouble: they are
// nearly all records, and a generated message costs several times what the engine needs of one.
#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace weir {

enum class WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2 };

/// Takes fields with numbers below 16 off the front of a message. A call that finds another field
/// there, or one that is cut short, takes nothing.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::optional<std::uint64_t> integer(int field) {
    constexpr std::size_t most_bytes = 9;  // Of a number that is not negative.
    const auto [value, end] = varint_after(field, WireType::varint, most_bytes);
    rest_.remove_prefix(end);
    return end > 0 ? std::optional{value} : std::nullopt;
  }

  std::optional<bool> flag(int field) {
    const std::optional<std::uint64_t> value = integer(field);
    return value ? std::optional{*value != 0} : std::nullopt;
  }

  std::optional<double> real(int field) {
    std::uint64_t bits = 0;
    if (rest_.size() <= sizeof bits || !begins_with(field, WireType::fixed64)) {
      return std::nullopt;
    }
    google::protobuf::io::CodedInputStream::ReadLittleEndian64FromArray(
        reinterpret_cast<const std::uint8_t*>(&rest_[1]), &bits);
    rest_.remove_prefix(1 + sizeof bits);
    return std::bit_cast<double>(bits);
  }

  /// A string or a message.
  std::optional<std::string_view> bytes(int field) {
    constexpr std::size_t most_bytes = 3;  // Of a length within a record.
    const auto [length, start] = varint_after(field, WireType::delimited, most_bytes);
    if (start == 0 || length > rest_.size() - start) {
      return std::nullopt;
    }
    const std::string_view content{rest_.data() + start, length};
    rest_.remove_prefix(start + length);
    return content;
  }

 private:
  struct Varint {
    std::uint64_t value = 0;
    std::size_t end = 0;  // 0 where there is none.
  };

  [[nodiscard]] bool begins_with(int field, WireType type) const {
    return !rest_.empty() && rest_.front() == (field << 3) + static_cast<int>(type);
  }

  [[nodiscard]] Varint varint_after(int field, WireType type, std::size_t most_bytes) const {
    if (!begins_with(field, type)) {
      return {};
    }
    std::uint64_t value = 0;
    for (std::size_t index = 1; index < rest_.size() && index <= most_bytes; ++index) {
      const auto byte = static_cast<std::uint8_t>(rest_[index]);
      value |= std::uint64_t{byte & 0x7FU} << (7 * (index - 1));
      if (byte < 0x80) {
        return {value, index + 1};
      }
    }
    return {};
  }

  std::string_view rest_;
};

/// Writes the bytes that Protobuf would, to memory that the caller has made large enough.
class WireWriter {
 public:
  /// The most that one field takes, beside the content of a string or a message.
  static constexpr std::size_t field_bytes = 12;

  explicit WireWriter(char* start) : next_(reinterpret_cast<std::uint8_t*>(start)) {}

  [[nodiscard]] char* end() const { return reinterpret_cast<char*>(next_); }

  void integer(int field, std::int64_t value) {
    tag(field, WireType::varint);
    next_ = Stream::WriteVarint64ToArray(static_cast<std::uint64_t>(value), next_);
  }

  void real(int field, double value) {
    tag(field, WireType::fixed64);
    next_ = Stream::WriteLittleEndian64ToArray(std::bit_cast<std::uint64_t>(value), next_);
  }

  /// Leaves an empty one out.
  void text(int field, std::string_view value) {
    if (!value.empty()) {
      tag(field, WireType::delimited);
      next_ = Stream::WriteVarint64ToArray(value.size(), next_);
      std::memcpy(next_, value.data(), value.size());
      next_ += value.size();
    }
  }

  /// Of the fields that `write_content` writes.
  template <typename Write>
  void message(int field, Write write_content) {
    tag(field, WireType::delimited);
    std::uint8_t* const length_at = next_++;  // One byte will nearly always do.
    write_content();
    const auto length = static_cast<std::size_t>(next_ - length_at - 1);
    if (length >= 0x80) {
      std::memmove(length_at + Stream::VarintSize64(length), length_at + 1, length);
    }
    next_ = Stream::WriteVarint64ToArray(length, length_at) + length;
  }

 private:
  using Stream = google::protobuf::io::CodedOutputStream;

  void tag(int field, WireType type) {
    next_ = Stream::WriteTagToArray(
        static_cast<std::uint32_t>((field << 3) + static_cast<int>(type)), next_);
  }

  std::uint8_t* next_;
};

}  // namespace weir
