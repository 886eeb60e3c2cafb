// What the codec's tests share.
#pragma once

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "codec/event_codec.hpp"

namespace weir {

inline Event accepted(std::string_view bytes, Format format = Format::json) {
  auto result = decode_event(bytes, format);
  if (const Reject* reject = std::get_if<Reject>(&result)) {
    BOOST_FAIL(bytes.substr(0, 300) << " -> " << reject->field << ": " << reject->message);
  }
  return std::get<Event>(std::move(result));
}

template <typename Payload>
Payload payload_of(std::string_view json) {
  return std::get<Payload>(accepted(json).payload);
}

inline Reject rejected(std::string_view bytes, Format format = Format::json) {
  auto result = decode_event(bytes, format);
  BOOST_REQUIRE_MESSAGE(std::holds_alternative<Reject>(result), "took " << bytes.substr(0, 300));
  return std::get<Reject>(std::move(result));
}

inline void check_holds(std::string_view text, std::string_view part) {
  BOOST_CHECK_MESSAGE(text.find(part) != std::string_view::npos, text << " lacks: " << part);
}

struct BadEvent {
  std::string json;
  std::string field;
  std::string cause;  // A part of the message.
};

/// Each case's JSON stands between `before` and `after`.
inline void check_rejects(const std::string& before, const std::string& after,
                          const std::vector<BadEvent>& cases) {
  for (const BadEvent& bad : cases) {
    BOOST_TEST_CONTEXT(bad.json.substr(0, 200)) {
      const Reject reject = rejected(std::string{before}.append(bad.json).append(after));
      BOOST_TEST(reject.field == bad.field);
      check_holds(reject.message, bad.cause);
    }
  }
}

inline std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path{WEIR_SOURCE_DIR} / relative;
}

inline std::string source_text(std::string_view relative) {
  const std::ifstream file{source_path(relative), std::ios::binary};
  BOOST_REQUIRE_MESSAGE(file.is_open(), "cannot open " << relative);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// `count` copies of `item` with commas between; each '#' becomes the copy's number.
inline std::string numbered(std::string_view item, std::size_t count) {
  std::string text;
  for (std::size_t index = 0; index < count; ++index) {
    for (const char letter : item) {
      text += letter == '#' ? std::to_string(index) : std::string{letter};
    }
    text += index + 1 < count ? "," : "";
  }
  return text;
}

}  // namespace weir
