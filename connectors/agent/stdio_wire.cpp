#include <fmt/format.h>

#include <deque>
#include <mutex>
#include <thread>

#include "connectors/agent/wire.hpp"
#include "connectors/file/input_file.hpp"
#include "connectors/file/output.hpp"
#include "core/model/limits.hpp"
#include "runtime/log.hpp"

namespace weir::agent {
namespace {

/// The thread that fills it cannot be stopped while it reads, and may outlive the wire.
struct Lines {
  std::mutex mutex;
  std::deque<Received> waiting;
  bool ended = false;
  kafka::Bell* bell = nullptr;

  template <typename Change>
  void change(Change change) {
    const std::scoped_lock lock{mutex};
    if (bell != nullptr) {
      change();
      bell->ring();
    }
  }
};

void read_lines(const std::shared_ptr<Lines>& lines) {
  try {
    InputFile input{"-"};
    while (const auto line = input.read_line(limits::record_bytes, [] {})) {
      lines->change([&] {
        try {
          if (line->too_long || line->text.find_first_not_of(" \t\r") != std::string_view::npos) {
            lines->waiting.push_back({decode_decision(line->text, Format::json)});
          }
        } catch (const std::runtime_error& error) {
          log(Severity::warning,
              fmt::format("standard input, line {}: {}", line->number, error.what()));
        }
      });
    }
  } catch (const InputError& error) {
    lines->change([&] { log(Severity::error, error.what()); });
  }
  lines->change([&] { lines->ended = true; });
}

class StdioWire final : public Wire {
 public:
  explicit StdioWire(kafka::Bell& bell) {
    lines_->bell = &bell;
    std::thread{read_lines, lines_}.detach();
  }

  ~StdioWire() override {
    const std::scoped_lock lock{lines_->mutex};
    lines_->bell = nullptr;
  }

  int connection() override { return 1; }
  [[nodiscard]] bool caught_up() const override { return true; }

  [[nodiscard]] bool ended() const override {
    const std::scoped_lock lock{lines_->mutex};
    return lines_->ended && lines_->waiting.empty();
  }

  std::optional<Received> next() override {
    const std::scoped_lock lock{lines_->mutex};
    if (lines_->waiting.empty()) {
      return std::nullopt;
    }
    Received received = std::move(lines_->waiting.front());
    lines_->waiting.pop_front();
    return received;
  }

  void send(const Event& event) override { print_event(event); }

 private:
  std::shared_ptr<Lines> lines_ = std::make_shared<Lines>();
};

}  // namespace

void print_event(const Event& event) {
  write_line(encode_event(event, Format::json));
  flush_output();
}

std::unique_ptr<Wire> stdio_wire(kafka::Bell& bell) {
  return std::make_unique<StdioWire>(bell);
}

}  // namespace weir::agent
