#include "runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <nlohmann/json.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <utility>

#include "codec/text.hpp"

namespace weir {
namespace {

constexpr std::size_t longest_line = 4096;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made{"weir", std::make_shared<spdlog::sinks::stderr_color_sink_mt>()};
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

std::string& subject() {
  thread_local std::string shard;
  return shard;
}

std::atomic<bool>& in_json() {
  static constinit std::atomic<bool> chosen{false};
  return chosen;
}

spdlog::level::level_enum level_of(Severity severity) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return levels.at(static_cast<std::size_t>(severity));
}

}  // namespace

void log(Severity severity, std::string_view message) {
  const std::string text = printable(message, longest_line);
  if (in_json()) {
    const std::string shard =
        subject().empty() ? "" : "\"shard\":" + nlohmann::json(subject()).dump() + ',';
    logger().log(level_of(severity), shard + "\"message\":" + nlohmann::json(text).dump());
    return;
  }
  const std::string shard = "shard '" + subject() + "'";
  const bool named = subject().empty() || text.find(shard) != std::string::npos;
  logger().log(level_of(severity), named ? text : shard + ": " + text);
}

void log_as_json() {
  logger().set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                       spdlog::pattern_time_type::utc);
  in_json() = true;
}

LogSubject::LogSubject(std::string_view shard)
    : outer_(std::exchange(subject(), std::string(shard))) {}

LogSubject::~LogSubject() {
  subject() = std::move(outer_);
}

void set_log_threshold(Severity severity) {
  logger().set_level(level_of(severity));
}

}  // namespace weir
