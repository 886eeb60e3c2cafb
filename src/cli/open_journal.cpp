#include "cli/open_journal.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "codec/time.hpp"
#include "connectors/file/journal_file.hpp"
#include "connectors/kafka/service.hpp"

namespace weir {
namespace {

/// A duration counts back from now.
std::optional<debug::Bound> bound_of(const std::optional<std::string>& text,
                                     std::string_view flag) {
  if (!text) {
    return std::nullopt;
  }
  if (std::uint64_t tick = 0; absl::SimpleAtoi(*text, &tick)) {
    return tick;
  }
  try {
    if (text->find(':') != std::string::npos) {
      return parse_time(*text, Field{flag});
    }
    return std::chrono::floor<Duration>(std::chrono::system_clock::now()) -
           parse_duration(*text, Field{flag});
  } catch (const BadField&) {
    throw InputError(fmt::format(
        "{}: {} is not a tick (17), a time with its zone (2026-01-05T14:30:00Z) or an age (10m)",
        flag, in_quotes(*text)));
  }
}

}  // namespace

Config chosen_shard(const Config& config, const std::optional<std::string>& shard) {
  const std::vector<std::string>& names = config.kafka.shards;
  const std::vector<Config> shards = shard_configs(config);
  for (std::size_t index = 0; index < shards.size(); ++index) {
    if (shard ? *shard == shards[index].kafka.prefix || (!names.empty() && *shard == names[index])
              : shards.size() == 1) {
      return shards[index];
    }
  }
  throw InputError(
      fmt::format("--shard: {}; the configuration has {}",
                  shard ? "there is no shard " + in_quotes(*shard) : "say which one",
                  fmt::join(names.empty() ? std::vector{config.kafka.prefix} : names, ", ")));
}

std::unique_ptr<JournalLog> open_journal(const JournalOptions& options,
                                         const std::optional<std::string>& config_file) {
  if (options.file) {
    return std::make_unique<JournalFileReader>(*options.file);
  }
  if (!config_file) {
    throw InputError("which journal? Give the shard's --config FILE, or a recording");
  }
  return open_journal_of(chosen_shard(load_config(*config_file), options.shard), {});
}

std::unique_ptr<JournalLog> open_journal_of(const Config& config, std::stop_token stop) {
  if (config.standalone.directory) {
    return std::make_unique<JournalFileReader>(standalone_journal(config));
  }
  return kafka::open_journal(config.kafka, std::move(stop));
}

debug::Range range_of(const JournalOptions& options) {
  debug::Range range{bound_of(options.from, "--from"), bound_of(options.until, "--until")};
  if (range.from && range.until && range.from->index() == range.until->index() &&
      *range.from > *range.until) {
    throw InputError("--from is later than --until");
  }
  return range;
}

}  // namespace weir
