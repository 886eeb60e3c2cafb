#include "cli/watch.hpp"

#include <fmt/format.h>

#include <thread>

#include "cli/terminal.hpp"
#include "codec/time.hpp"
#include "connectors/file/output.hpp"

namespace weir {
namespace {

/// Three of the server's heartbeats.
constexpr std::chrono::seconds stream_patience{30};
constexpr std::chrono::seconds reconnect_pause{1};

/// Reads server-sent events, and remembers where to go on from.
class Watcher {
 public:
  explicit Watcher(const WatchOptions& options) : options_(options), filters_(options.filters) {}

  [[nodiscard]] bool satisfied() const { return options_.count && printed_ >= *options_.count; }

  /// Returns when the stream ends. Only a first connection that fails is an error.
  void follow(Remote& remote) {
    http::Pairs parameters;
    for (const auto& [key, value] : filters_) {
      if (value) {
        parameters.emplace_back(key, *value);
      }
    }
    try {
      remote.stream(parameters, [this](std::string_view line) { return take(line); });
    } catch (const CommandFailed& failed) {
      if (!has_connected_ || failed.exit() != Exit::unavailable) {
        throw;
      }
    }
    if (!satisfied() && std::exchange(connected_, false)) {
      fmt::print(stderr, "The stream has ended; connecting again.\n");
    }
  }

 private:
  bool take(std::string_view line) {
    connected_ = has_connected_ = true;
    const std::string value{line.substr(std::min(line.find(' '), line.size() - 1) + 1)};
    if (line.starts_with("id: ")) {
      filters_["after"] = value;
    } else if (line == "event: gap") {
      in_gap_ = true;
    } else if (line.starts_with("data: ") && std::exchange(in_gap_, false)) {
      fmt::print(stderr, "Decisions up to tick {} are no longer kept, and may be missing here.\n",
                 Json::parse(value)["until"].dump());
    } else if (line.starts_with("data: ")) {
      print(Json::parse(value));
    }
    return !satisfied();
  }

  void print(const Json& json) {
    if (options_.remote.json) {
      print_json(json, -1);
    } else {
      const auto [header, decision] = decision_in(json);
      print_line(fmt::format("{}  {:<9} {}",
                             time_text(std::chrono::floor<std::chrono::seconds>(header.time)),
                             to_text(decision.id), decision_summary(decision)));
    }
    flush_output();
    ++printed_;
  }

  const WatchOptions& options_;
  Filters filters_;
  std::size_t printed_ = 0;
  bool connected_ = false;
  bool has_connected_ = false;
  bool in_gap_ = false;
};

}  // namespace

int watch(const WatchOptions& options) {
  Remote remote{options.remote, stream_patience};
  Watcher watcher{options};
  for (watcher.follow(remote); !watcher.satisfied(); watcher.follow(remote)) {
    std::this_thread::sleep_for(reconnect_pause);
  }
  return 0;
}

}  // namespace weir
