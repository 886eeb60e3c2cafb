#include "codec/framing.hpp"

#include <boost/endian/conversion.hpp>

#include "codec/field.hpp"

namespace weir {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t magic_and_id = 5;
/// The list [0] of message indexes: its short form, and its length and item as zigzag varints.
constexpr std::string_view first_message = "\0"sv;
constexpr std::string_view first_message_in_full = "\2\0"sv;

}  // namespace

std::string_view without_framing(std::string_view bytes, Format format) {
  if (!is_framed(bytes)) {
    return bytes;
  }
  const Field record;
  if (bytes.size() <= magic_and_id) {
    record.refuse("it begins like a Schema Registry record, but ends within the header");
  }
  bytes.remove_prefix(magic_and_id);
  if (format == Format::json) {
    if (bytes.find_first_of("\0\2"sv) == 0) {
      record.refuse(
          "this looks like Protobuf with a Schema Registry header, but kafka.format is json");
    }
    return bytes;
  }
  for (const std::string_view indexes : {first_message, first_message_in_full}) {
    if (bytes.starts_with(indexes)) {
      return bytes.substr(indexes.size());
    }
  }
  record.refuse(bytes.starts_with('{')
                    ? "this looks like JSON with a Schema Registry header, but kafka.format is "
                      "protobuf"
                    : "its Schema Registry header names another message than the first of its "
                      "schema; send a whole weir.v1.Event");
}

std::string framing_header(std::int32_t schema_id, Format format) {
  std::string header(magic_and_id, '\0');
  boost::endian::store_big_s32(reinterpret_cast<unsigned char*>(&header[1]), schema_id);
  return format == Format::protobuf ? header.append(first_message) : header;
}

}  // namespace weir
