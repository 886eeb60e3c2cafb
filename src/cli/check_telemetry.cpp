#include "cli/check_telemetry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/open_journal.hpp"
#include "cli/telemetry_report.hpp"
#include "codec/setting_syntax.hpp"
#include "connectors/file/input_file.hpp"
#include "connectors/file/output.hpp"
#include "connectors/kafka/properties.hpp"
#include "connectors/system/clock.hpp"
#include "connectors/telemetry/feed.hpp"
#include "core/fleet/image.hpp"
#include "runtime/intake.hpp"
#include "runtime/log.hpp"
#include "runtime/recovery.hpp"
#include "telemetry/formats.hpp"
#include "telemetry/translator.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;
using telemetry::Message;

constexpr std::size_t examples_kept = 2'000;
constexpr Duration check_look_back = 2min;
constexpr Duration check_interval = 1s;
constexpr Duration longest_catch_up = 1min;

template <typename Parse>
auto flag_value(std::string_view flag, const std::string& text, const Parse& parse) {
  try {
    return parse(text);
  } catch (const BadField& bad) {
    throw InputError(fmt::format("{}: {}", flag, bad.what()));
  }
}

bool is_address(const std::string& source) {
  return source.find("://") != std::string::npos;
}

class TelemetryCheck {
 public:
  explicit TelemetryCheck(const CheckTelemetryOptions& options) : options_(options) {
    if (options.config) {
      config_ = load_config(*options.config);
      config_ = options.fleet || options.shard ? chosen_shard(config_, options.shard) : config_;
    }
    if (options.brokers) {
      config_.kafka.brokers = flag_value("--brokers", *options.brokers, parse_brokers);
    }
    if (options.format) {
      format_ = flag_value("--format", *options.format, [](const std::string& text) {
        return static_cast<TelemetryFormat>(chosen(text, telemetry_formats, {}));
      });
    }
    if (options.interval) {
      interval_ = flag_value("--interval", *options.interval, duration_within(1ms, 1h).parse);
    }
    duration_ = flag_value("--duration", options.duration, duration_within(1s, 1h).parse);
    if (options.fleet) {
      const auto journal = open_journal_of(config_, {});
      Replica replica{*journal, 1};
      replica.catch_up(journal->extent().end, {});

      atlas_.emplace(*replica.engine().view().ledger);
    }
  }

  std::vector<TelemetryFindings> run() {
    const std::vector<std::string>& given = options_.sources;
    if (options_.topic) {
      return {listen(topic_source(*options_.topic))};
    }
    if (!given.empty()) {
      return {std::ranges::all_of(given, is_address) ? listen(scraped_source()) : read_files()};
    }
    if (config_.telemetry.empty()) {
      throw InputError(
          "what should be checked? Give a file, an address, --topic, or a --config with a "
          "'telemetry' section");
    }
    std::vector<TelemetryFindings> all;
    for (const TelemetrySource& source : config_.telemetry) {
      all.push_back(listen(source));
    }
    return all;
  }

 private:
  /// The first configured source that fits lends its mappings.
  template <typename Fits>
  [[nodiscard]] std::optional<TelemetrySource> configured(Fits fits) const {
    const auto found = std::ranges::find_if(config_.telemetry, fits);
    return found != config_.telemetry.end() ? std::optional{*found} : std::nullopt;
  }

  [[nodiscard]] TelemetrySource topic_source(const std::string& topic) const {
    const auto known =
        configured([&](const TelemetrySource& source) { return source.topic == topic; });
    if (!known && !format_) {
      throw InputError(
          fmt::format("--topic needs a --format: {}", fmt::join(telemetry_formats, ", ")));
    }
    TelemetrySource source =
        known.value_or(TelemetrySource{.topic = flag_value("--topic", topic, parse_prefix)});
    source.format = format_.value_or(source.format);
    return source;
  }

  [[nodiscard]] TelemetrySource scraped_source() const {
    std::vector<ScrapeTarget> targets;
    for (const std::string& url : options_.sources) {
      targets.push_back({flag_value("SOURCE", url, parse_scrape_url)});
    }
    // Only an address that it names gets a source's token.
    TelemetrySource source =
        configured([&](const TelemetrySource& other) {
          return std::ranges::all_of(targets, [&](const ScrapeTarget& target) {
            return std::ranges::count(other.targets, target.url, &ScrapeTarget::url) > 0;
          });
        }).value_or(TelemetrySource{.targets = targets});
    std::erase_if(source.targets, [&](const ScrapeTarget& target) {
      return std::ranges::count(targets, target.url, &ScrapeTarget::url) == 0;
    });
    source.format = format_.value_or(source.format);
    return source;
  }

  void take(Message message, telemetry::Translator& translator, TelemetryFindings& findings) {
    const Record& record = message.record;
    if (!record.fault.empty()) {
      findings.failures.insert(record.fault);
      return;
    }
    ++findings.messages;
    message.node = options_.node.value_or(message.node);
    const std::string place =
        record.origin.partition == Origin::in_file ? record.origin.topic : to_text(record.origin);
    translator.take(translator.read(record.bytes, place), message.envelope(clock_.wall()),
                    atlas_ ? &*atlas_ : nullptr, clock_.wall());
    findings.add(translator.samples());
  }

  /// Two scrapes of each target give rates. A topic is read for the duration, and then to its end.
  TelemetryFindings listen(const TelemetrySource& source) {
    const bool scraping = source.topic.empty();

    if (!scraping) {
      kafka::check_properties(config_.kafka);
    }
    const auto feed =
        scraping ? telemetry::open_trial_scraper(source, interval_.value_or(check_interval))
                 : telemetry::open_topic(config_.kafka, source.topic, check_look_back, {});
    TelemetryFindings findings{!scraping ? "topic " + source.topic
                               : source.targets.size() == 1
                                   ? shown_url(source.targets.front().url)
                                   : fmt::format("{} targets", source.targets.size()),
                               source.format};
    telemetry::Translator translator{source, {}, examples_kept};
    const Duration end = clock_.steady() + duration_;
    for (std::size_t turns = 0; !scraping || turns < 2 * source.targets.size();) {
      const Duration overdue = scraping ? Duration::min() : clock_.steady() - end;
      std::optional<Message> message = feed->next(true);
      if (message) {
        take(*message, translator, findings);
        ++turns;
      }
      // A topic that is written all the time never falls idle.
      if (overdue >= Duration{} && (!message || feed->caught_up())) {
        break;
      }
      if (overdue >= longest_catch_up) {
        findings.failures.insert(
            "the topic's end was not reached within a further minute, so the readings are not its "
            "last");
        break;
      }
    }
    findings.tally = translator.tally();
    return findings;
  }

  TelemetryFindings read_files() {
    const std::vector<std::string>& files = options_.sources;
    std::optional<telemetry::Translator> translator;
    TelemetryFindings findings{fmt::format("{}", fmt::join(files, ", "))};
    // Values with no time of their own are dated so that the last file is of now.
    WallTime time = clock_.wall() - interval_.value_or(Duration{}) * (std::ssize(files) - 1);
    for (const std::string& path : files) {
      InputFile file{path};
      Message message{{.origin = {file.name(), Origin::in_file},
                       .timestamp = time,
                       .key = atlas_ ? "" : "unnamed",
                       .bytes = file.read_all(telemetry::message_bytes)}};
      time += interval_.value_or(Duration{});
      if (!translator) {
        findings.format = format_ ? *format_ : format_in(message.record);
        const auto known = configured(
            [&](const TelemetrySource& source) { return source.format == findings.format; });
        translator.emplace(known.value_or(TelemetrySource{.format = findings.format}), WallTime{},
                           examples_kept);
      }
      take(std::move(message), *translator, findings);
    }
    findings.tally = translator->tally();
    if (files.size() > 1 && !interval_ &&
        findings.tally.entries().contains(telemetry::Fate::not_newer)) {
      log(Severity::warning,
          "if the files hold no times, say with --interval how far apart they were taken");
    }
    return findings;
  }

  static TelemetryFormat format_in(const Record& file) {
    if (const auto likely = telemetry::likely_format(file.bytes)) {
      return *likely;
    }
    throw InputError(
        fmt::format("{}: it holds no value in any format; to see why, name one with --format: {}",
                    file.origin.topic, fmt::join(telemetry_formats, ", ")));
  }

  const CheckTelemetryOptions& options_;
  Config config_;
  std::optional<TelemetryFormat> format_;
  std::optional<Duration> interval_;
  Duration duration_{};
  std::optional<telemetry::Atlas> atlas_;
  SystemClock clock_{{}};
};

}  // namespace

int check_telemetry(const CheckTelemetryOptions& options) {
  bool sound = true;
  for (const TelemetryFindings& findings : TelemetryCheck{options}.run()) {
    if (options.json) {
      print_findings_json(findings);
    } else {
      print_findings(findings, options.fleet);
    }
    sound &= findings.sound();
  }
  flush_output();
  return sound ? 0 : 1;
}

}  // namespace weir
