#include "connectors/file/event_lines.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <string_view>

#include "codec/event_codec.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// Names the cause where a line fails because of how its file is laid out.
std::optional<std::string_view> layout_fault(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return "the line holds NUL bytes, as UTF-16 does; save the file as UTF-8";
  }
  if (text.starts_with('[')) {
    return "this is a JSON array; write one event a line, as `jq -c '.[]'` does";
  }
  if (text.ends_with('{') || text.ends_with('[')) {
    return "the event is pretty-printed over several lines; write one a line, as `jq -c .` does";
  }
  if (text.find("}\r{") != std::string_view::npos) {
    return "lines end in a bare CR; end them with LF or CRLF";
  }
  return std::nullopt;
}

std::variant<Event, Reject> decode_line(std::string_view text) {
  auto content = decode_event(text, Format::json);
  if (std::holds_alternative<Reject>(content)) {
    if (const auto fault = layout_fault(text)) {
      return Reject{.message = std::string(*fault)};
    }
  }
  return content;
}

}  // namespace

std::optional<EventLine> read_event_line(InputFile& file,
                                         const std::function<void()>& before_waiting) {
  // One more for the CR of a CRLF.
  while (const auto line = file.read_line(limits::record_bytes + 1, before_waiting)) {
    if (line->too_long) {
      return EventLine{line->number, Reject{.message = fmt::format(
                                                "the line is longer than the limit of {} bytes",
                                                limits::record_bytes)}};
    }
    const auto text = absl::StripAsciiWhitespace({line->text.data(), line->text.size()});
    if (!text.empty()) {
      return EventLine{line->number, decode_line({text.data(), text.size()})};
    }
  }
  return std::nullopt;
}

}  // namespace weir
