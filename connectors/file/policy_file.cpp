#include "connectors/file/policy_file.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>
#include <vector>

#include "codec/settings.hpp"
#include "codec/text.hpp"
#include "connectors/system/clock.hpp"
#include "core/model/limits.hpp"
#include "runtime/log.hpp"

namespace weir {
namespace {

constexpr Duration look_interval = std::chrono::milliseconds{100};
constexpr Duration settling_time = std::chrono::seconds{1};

std::atomic<unsigned>& hangups() {
  static constinit std::atomic<unsigned> count{0};
  return count;
}

using Replacements = std::vector<std::pair<std::string, std::string>>;

/// A fault quotes the start of the value that it refuses, and an alias can make that any value.
void hide(const std::string& value, Replacements& replacements) {
  constexpr std::size_t shortest = 4;
  if (!value.empty()) {
    replacements.emplace_back(in_quotes(value), "'***'");
  }
  for (const auto word : absl::StrSplit(value, absl::ByAnyChar(" \r\n=,"))) {
    if (word.size() >= shortest) {
      replacements.emplace_back(std::string(word), "***");
    }
  }
}

bool may_be_secret(std::string_view property) {
  constexpr auto marks = std::to_array<std::string_view>({"password", "secret", "key", "config"});
  return std::ranges::any_of(
      marks, [&](std::string_view mark) { return property.find(mark) != std::string_view::npos; });
}

std::string hide_secrets(const std::string& faults, const Config& running,
                         const YAML::Node& document) {
  Replacements replacements;
  for (const auto& [name, value] : running.kafka.properties) {
    if (may_be_secret(name)) {
      hide(value, replacements);
    }
  }
  for (const Token& token : running.http.tokens) {
    hide(token.secret, replacements);
  }
  const auto map_at = [](const YAML::Node& map, const char* key) {
    return map.IsMap() && map[key] && map[key].IsMap() ? map[key] : YAML::Node{};
  };
  for (const auto& pair : map_at(map_at(document, "kafka"), "properties")) {
    if (may_be_secret(pair.first.Scalar())) {
      hide(pair.second.Scalar(), replacements);
    }
  }
  return absl::StrReplaceAll(faults, replacements);
}

/// Names only: a value may be a secret.
std::vector<std::string_view> keys_that_need_a_restart(const Config& running, Config config) {
  config.policy = running.policy;
  std::vector<std::string_view> keys;
  for (const Setting& setting : settings()) {
    if (setting.get(running) != setting.get(config)) {
      keys.push_back(setting.key);
    }
  }
  if (running.kafka.properties != config.kafka.properties) {
    keys.emplace_back("kafka.properties");
  }
  if (running.kafka.teams != config.kafka.teams) {
    keys.emplace_back("kafka.teams");
  }
  if (running.http.tokens != config.http.tokens) {
    keys.emplace_back("http.tokens");
  }
  if (running.telemetry != config.telemetry) {
    keys.emplace_back("telemetry");
  }
  if (running.kubernetes != config.kubernetes) {
    keys.emplace_back("kubernetes");
  }
  return keys;
}

}  // namespace

PolicyFile::PolicyFile(std::filesystem::path file, const Config& running)
    : file_(std::move(file)),
      running_(running),
      rereadable_(std::filesystem::is_regular_file(file_)),
      wanted_(std::make_shared<const Wanted>(Wanted{.policy = running.policy})) {
  struct sigaction action{};
  action.sa_handler = [](int) { ++hangups(); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGHUP, &action, nullptr);
  thread_ = std::jthread{[this](const std::stop_token& stop) { watch(stop); }};
}

std::shared_ptr<const PolicySource::Wanted> PolicyFile::wanted() {
  const std::scoped_lock lock{mutex_};
  return wanted_;
}

PolicyFile::Version PolicyFile::version() const {
  struct stat status{};
  if (::stat(file_.c_str(), &status) != 0) {
    return {};
  }
  return {static_cast<std::int64_t>(status.st_dev), static_cast<std::int64_t>(status.st_ino),
          status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void PolicyFile::watch(const std::stop_token& stop) {
  SystemClock clock{stop};
  // None at first, since the file may have changed after the process read it.
  std::optional<Version> taken;
  Version seen = version();
  Duration seen_since = clock.steady();
  unsigned answered = 0;
  for (; !stop.stop_requested(); clock.sleep(look_interval)) {
    const unsigned asked = hangups();
    if (!rereadable_) {
      if (std::exchange(answered, asked) != asked) {
        log(Severity::warning, file_.string() + " is no regular file, so it cannot be read again");
      }
      continue;
    }
    if (const Version now = version(); now != seen) {
      seen = now;
      seen_since = clock.steady();
    }
    const bool settled = seen != taken && clock.steady() - seen_since >= settling_time;
    if ((settled || asked != answered) && reload(seen, asked != answered)) {
      taken = seen;
      answered = asked;
    }
  }
}

bool PolicyFile::reload(const Version& version, bool asked) {
  YAML::Node document;
  std::optional<Config> config;
  std::string faults;
  try {
    document.reset(load_yaml(file_));
    config = load_config(file_);
  } catch (const std::exception& error) {
    faults = hide_secrets(error.what(), running_, document);
  }
  if (this->version() != version) {
    return false;
  }
  if (!config) {
    refuse(faults);
  } else if (document.IsNull() && wanted()->policy != Policy{}) {
    refuse(file_.string() + ": is empty; to ask for the default of every setting, write {}");
  } else {
    accept(*config, asked);
  }
  return true;
}

void PolicyFile::accept(const Config& config, bool asked) {
  const auto before = wanted();
  if (config.policy != before->policy) {
    log(Severity::info, fmt::format("read {} again: the policy has changed", file_.string()));
  } else if (asked || before->fault) {
    log(Severity::info, fmt::format("read {} again: the policy is the same", file_.string()));
  }
  if (const auto keys = keys_that_need_a_restart(running_, config); !keys.empty()) {
    log(Severity::warning,
        fmt::format("{}: a change to {} needs a restart", file_.string(), fmt::join(keys, ", ")));
  }
  offer(config.policy, std::nullopt);
}

void PolicyFile::refuse(const std::string& faults) {
  log(Severity::error,
      fmt::format("{} cannot be used, so the policy stays as it was", file_.string()));
  for (const auto line : absl::StrSplit(faults, '\n')) {
    log(Severity::error, {line.data(), line.size()});
  }
  const std::string message =
      "the policy stays as it was: " + absl::StrReplaceAll(faults, {{"\n", "; "}});
  offer(wanted()->policy, Reject{.origin = printable(file_.string(), limits::text_bytes),
                                 .message = printable(message, limits::text_bytes)});
}

void PolicyFile::offer(Policy policy, std::optional<Reject> fault) {
  const std::scoped_lock lock{mutex_};
  wanted_ = std::make_shared<const Wanted>(
      Wanted{std::move(policy), std::move(fault), wanted_->reading + 1});
}

}  // namespace weir
