#include "tests/fuzz/targets.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

#include "codec/config.hpp"
#include "codec/quantity.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "connectors/file/journal_file.hpp"
#include "connectors/file/line_source.hpp"
#include "runtime/history.hpp"
#include "runtime/log.hpp"
#include "sim/scenario/scenario_file.hpp"
#include "sim/trace.hpp"
#include "telemetry/translator.hpp"

namespace weir::fuzz {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) {
    throw std::logic_error(rule);
  }
}

/// For the parsers that take a path.
class Scratch {
 public:
  explicit Scratch(std::string_view bytes) { std::ofstream{path, std::ios::binary} << bytes; }
  ~Scratch() { ::unlink(path.c_str()); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("weir-fuzz-{}", ::getpid());
};

/// `Refusal` is the one way in which the parser may fail.
template <typename Refusal, typename Parse>
bool accepts(Parse parse) {
  try {
    parse();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

/// What is accepted goes into the journal, and so must come back from it.
template <Format Given>
bool event(std::string_view bytes) {
  const auto decoded = decode_event(bytes, Given);
  if (const auto* reject = std::get_if<Reject>(&decoded)) {
    require(!reject->message.empty() && is_printable(reject->message + reject->field),
            "a reject is not printable");
    return false;
  }
  const auto& accepted = std::get<Event>(decoded);
  for (const Format format : {Format::json, Format::protobuf}) {
    const std::string written = encode_event(accepted, format);
    require(std::holds_alternative<Event>(decode_event(written, format)),
            "an event does not read back");
  }
  const auto chunks = encode_journal_entry({.tick = {.number = 1, .events = {accepted}}});
  const JournalEntry entry = decode_journal_entry(JournalReader{}.read(chunks.at(0)).value());
  require(encode_journal_entry(entry) == chunks, "the journal changes an event");
  return true;
}

bool scalar(std::string_view bytes) {
  const auto reads_back = [&](auto parse, auto write) {
    decltype(parse(bytes, {})) value;
    if (!accepts<BadField>([&] { value = parse(bytes, {}); })) {
      return false;
    }
    require(parse(write(value), {}) == value, "a value does not read back");
    return true;
  };
  const auto quantity = [](auto amount) { return quantity_text(amount); };
  return std::ranges::any_of(
      std::array{reads_back(parse_milli, quantity), reads_back(parse_bytes, quantity),
                 reads_back(parse_rate, quantity), reads_back(parse_duration, duration_text),
                 reads_back(parse_time, time_text)},
      std::identity{});
}

bool config(std::string_view bytes) {
  return accepts<InputError>([&] { load_config(Scratch{bytes}.path); });
}

bool scenario_file(std::string_view bytes) {
  return accepts<InputError>([&] { scenario::load_scenario(Scratch{bytes}.path); });
}

bool trace(std::string_view bytes) {
  const bool nodes = accepts<InputError>([&] { read_nodes("fuzz", bytes); });
  return accepts<InputError>([&] { read_pods("fuzz", bytes, PodTimes::required); }) || nodes;
}

// These two start behind the checksums, which no mutation would get past.

bool journal_entry(std::string_view bytes) {
  return accepts<JournalError>(
      [&] { encode_journal_entry(decode_journal_entry({{.tick = 1}, std::string{bytes}})); });
}

bool snapshot_image(std::string_view bytes) {
  return accepts<JournalError>([&] { encode_image(*decode_image(bytes)); });
}

bool journal_file(std::string_view bytes) {
  set_log_threshold(Severity::error);
  const Scratch file{bytes};
  bool whole = false;
  accepts<InputError>([&] {
    whole = accepts<JournalError>([&] {
      JournalFileReader reader{file.path};
      History history{reader};
      history.open([](const Checkpoint&) { return false; });
      for (const std::int64_t end = reader.extent().end; !history.reached(end);) {
        history.next();
      }
      history.require_whole();
    });
  });
  return whole;
}

/// The first byte chooses the format. The message comes twice, so that its series have a past.
bool collector_message(std::string_view bytes) {
  if (bytes.empty()) {
    return false;
  }
  const auto format = static_cast<TelemetryFormat>(static_cast<unsigned char>(bytes.front()) %
                                                   telemetry_formats.size());
  telemetry::Translator translator{{.format = format}, {}, 1};
  for (const WallTime time : {WallTime{std::chrono::seconds{1'790'000'000}},
                              WallTime{std::chrono::seconds{1'790'000'010}}}) {
    translator.take(translator.read(bytes.substr(1), "here"), {.time = time, .key = "n1"}, nullptr,
                    time);
  }
  const std::vector<Event> samples = translator.samples();
  for (const Event& sample : samples) {
    require(std::holds_alternative<Event>(
                decode_event(encode_event(sample, Format::json), Format::json)),
            "the protocol would reject a sample");
  }
  return !samples.empty();
}

/// A restart after any line must go on with the next.
bool input_lines(std::string_view bytes) {
  const Scratch file{bytes};
  Tail unbroken{file.path};
  std::vector<InputPosition> positions;
  for (;;) {
    Tail restarted{file.path};
    restarted.seek(positions);
    const std::optional<Record> line = unbroken.next({});
    const std::optional<Record> again = restarted.next({});
    require(line.has_value() == again.has_value(), "a restart loses or adds a line");
    if (!line) {
      return !positions.empty();
    }
    require(line->origin == again->origin && line->bytes == again->bytes, "a line differs");
    positions.clear();
    restarted.add_positions(positions);
  }
}

}  // namespace

const std::map<std::string_view, Target>& targets() {
  static const std::map<std::string_view, Target> all{
      {"config", config},
      {"event_json", event<Format::json>},
      {"event_protobuf", event<Format::protobuf>},
      {"input_lines", input_lines},
      {"journal_entry", journal_entry},
      {"journal_file", journal_file},
      {"scalar", scalar},
      {"scenario", scenario_file},
      {"snapshot_image", snapshot_image},
      {"telemetry", collector_message},
      {"trace", trace},
  };
  return all;
}

}  // namespace weir::fuzz
