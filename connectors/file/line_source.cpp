#include "connectors/file/line_source.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "codec/config.hpp"
#include "core/model/limits.hpp"
#include "runtime/log.hpp"

namespace weir {
namespace {

constexpr Duration poll_interval = std::chrono::milliseconds{20};
constexpr std::int64_t read_bytes = std::int64_t{1024} * 1024;
constexpr std::size_t fingerprint_bytes = 1024;

std::int64_t fingerprint_of(std::string_view bytes) {
  return static_cast<std::int64_t>(XXH3_64bits(bytes.data(), bytes.size()) >> 1U);
}

std::string_view last_bytes(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), fingerprint_bytes));
}

File open_input(const std::filesystem::path& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw InputError(path.string() +
                     ": must be a regular file, so that Weir can read it again after a crash");
  }
  return {path, O_RDONLY | O_CREAT};
}

}  // namespace

Tail::Tail(const std::filesystem::path& path)
    : file_(open_input(path)), fingerprint_(fingerprint_of("")) {}

void Tail::seek(const std::vector<InputPosition>& positions) {
  const auto find = [&](Measure measure, std::int64_t otherwise) {
    const auto found = std::ranges::find_if(positions, [&](const InputPosition& each) {
      return each.topic == file_.path().filename() && each.partition == static_cast<int>(measure);
    });
    return found == positions.end() ? otherwise : found->next_offset;
  };
  offset_ = find(Measure::bytes, 0);
  lines_ = find(Measure::lines, 0);
  fingerprint_ = find(Measure::fingerprint, fingerprint_of(""));
  if (fingerprint_of(bytes_before(offset_)) != fingerprint_ || offset_ == 0) {
    file_ = open_input(file_.path());  // A standby may have opened one that is long gone.
  }
  behind_ = bytes_before(offset_);
  buffer_.clear();
  taken_ = 0;
  dropped_ = 0;
  saw_end_.reset();
  read_until_.reset();
}

void Tail::add_positions(std::vector<InputPosition>& positions) const {
  const std::string name = file_.path().filename();
  positions.push_back({name, static_cast<int>(Measure::bytes), offset_});
  positions.push_back({name, static_cast<int>(Measure::lines), lines_});
  positions.push_back({name, static_cast<int>(Measure::fingerprint), fingerprint_});
}

std::string Tail::bytes_before(std::int64_t offset) const {
  const std::int64_t length = std::min(offset, static_cast<std::int64_t>(fingerprint_bytes));
  return file_.read(offset - length, length);
}

Record Tail::record_at(std::int64_t line) const {
  return {.origin = {file_.path().filename(), Origin::in_file, line}};
}

std::optional<Record> Tail::next(Duration steady) {
  for (;;) {
    if (std::optional<Record> record = take_line()) {
      return record;
    }
    read_until_ = saw_end_ ? saw_end_ : read_until_;
    if (fingerprint_of(bytes_before(offset_)) != fingerprint_) {
      Record notice = record_at(lines_ + 1);
      notice.fault = fmt::format(
          "the file was cut short, changed or replaced after Weir had read {} lines of it; "
          "reading it from its first line",
          lines_);
      log(Severity::warning, fmt::format("{}: {}", file_.path().string(), notice.fault));
      seek({});
      return notice;
    }
    if (read_more(steady)) {
      continue;
    }
    // A file that was moved away has now been read to its end.
    if (file_.in_place() || !std::filesystem::exists(file_.path())) {
      read_until_ = steady;
      return std::nullopt;
    }
    file_ = open_input(file_.path());
  }
}

/// The start of an unfinished line is read again with its rest, in case it was rewritten.
bool Tail::read_more(Duration steady) {
  std::size_t unfinished = buffer_.size() - taken_;
  if (unfinished > limits::record_bytes + 1) {
    dropped_ += static_cast<std::int64_t>(std::exchange(unfinished, 0));
  }
  const std::int64_t there = file_.size() - offset_ - dropped_;
  if (there < 0) {
    dropped_ = 0;
  }
  if (there <= 0 || std::cmp_equal(there, unfinished)) {
    buffer_.erase(0, buffer_.size() - (there > 0 ? unfinished : 0));
    taken_ = 0;
    return false;
  }
  buffer_ = file_.read(offset_ + dropped_, std::min(there, read_bytes));
  taken_ = 0;
  saw_end_ = there <= read_bytes ? std::optional{steady} : std::nullopt;
  // The journal must not count lines that a power cut could take back.
  file_.sync();
  return true;
}

std::optional<Record> Tail::take_line() {
  for (auto end = buffer_.find('\n', taken_); end != std::string::npos;
       end = buffer_.find('\n', taken_)) {
    const std::string_view line = std::string_view{buffer_}.substr(taken_, end + 1 - taken_);
    taken_ = end + 1;
    const bool was_dropped = dropped_ > 0;
    offset_ += std::exchange(dropped_, 0) + std::ssize(line);
    behind_ = was_dropped ? bytes_before(offset_)
                          : std::string{last_bytes(behind_ + std::string{last_bytes(line)})};
    fingerprint_ = fingerprint_of(behind_);

    Record record = record_at(++lines_);
    const auto text = absl::StripAsciiWhitespace(
        absl::StripPrefix({line.data(), line.size()}, lines_ == 1 ? "\xEF\xBB\xBF" : ""));
    if (was_dropped || text.size() > limits::record_bytes) {
      record.fault =
          fmt::format("the line is longer than the limit of {} bytes", limits::record_bytes);
      return record;
    }
    if (!text.empty()) {
      record.bytes = std::string{text};
      return record;
    }
  }
  return std::nullopt;
}

LineSource::LineSource(const std::filesystem::path& directory, Clock& clock)
    : clock_(clock), tails_{Tail{directory / "events.jsonl"}, Tail{directory / "metrics.jsonl"}} {}

void LineSource::seek(const std::vector<InputPosition>& positions) {
  for (Tail& tail : tails_) {
    tail.seek(positions);
  }
}

std::optional<Record> LineSource::next(Input input) {
  const Duration steady = clock_.steady();
  if (steady - std::exchange(last_look_, steady) > tolerated_lag) {
    unbroken_since_ = steady;
  }
  return tails_.at(static_cast<std::size_t>(input)).next(steady);
}

void LineSource::wait() {
  clock_.sleep(poll_interval);
}

Progress LineSource::progress(Input input) const {
  return {tails_.at(static_cast<std::size_t>(input)).read_until(), unbroken_since_};
}

std::vector<InputPosition> LineSource::positions() const {
  std::vector<InputPosition> result;
  for (const Tail& tail : tails_) {
    tail.add_positions(result);
  }
  return result;
}

}  // namespace weir
