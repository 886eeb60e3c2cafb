#include "runtime/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <array>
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
  thread_local std::string words;
  return words;
}

spdlog::level::level_enum level_of(Severity severity) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return levels.at(static_cast<std::size_t>(severity));
}

}  // namespace

void log(Severity severity, std::string_view message) {
  const bool named = message.find(subject()) != std::string_view::npos;
  logger().log(level_of(severity),
               (named ? "" : subject() + ": ") + printable(message, longest_line));
}

LogSubject::LogSubject(std::string_view shard)
    : outer_(std::exchange(subject(), "shard '" + std::string(shard) + "'")) {}

LogSubject::~LogSubject() {
  subject() = std::move(outer_);
}

void set_log_threshold(Severity severity) {
  logger().set_level(level_of(severity));
}

}  // namespace weir
