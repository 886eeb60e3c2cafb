#include "cli/demo.hpp"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <optional>
#include <stop_token>

#include "cli/open_journal.hpp"
#include "cli/terminal.hpp"
#include "codec/decision_codec.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "connectors/file/output.hpp"
#include "connectors/http/console.hpp"
#include "connectors/kafka/mock_broker.hpp"
#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/service.hpp"
#include "connectors/kafka/writer.hpp"
#include "connectors/system/stop_signals.hpp"
#include "runtime/fixed_policy.hpp"
#include "sim/demo_fleet.hpp"
#include "sim/demo_narrator.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

/// Tells the fleet's own events from those of someone who joins in.
constexpr std::string_view fleet_key = "simulated-fleet";
constexpr std::size_t longest_text = 1000;

constexpr std::string_view introduction =
    R"(Weir's real engine, on an embedded Kafka broker at {0}, with a simulated fleet:

  uplink-a (100G) -- nodes a1, a2      Each node has 8 GPUs, and an agent that
  uplink-b (100G) -- nodes b1, b2      acks commands and reports its traffic.

The dashboard is at {1}/ while this runs (--duration 10m leaves you the time).
Join in from another terminal:

  weir get links --server {1}
  weir submit big --gpu 16 --server {1}
  kcat -b {0} -C -q -t weir.decisions
  echo '{{"node":{{"name":"mine","cards":[{{"name":"gpu0","model":"H100"}}]}}}}' | kcat -b {0} -P -t weir.events
  echo '{{"submit":{{"job":"hello","resources":{{"gpu":1}},"models":["H100"]}}}}' | kcat -b {0} -P -t weir.events
)";

Duration read_duration(const std::string& text) {
  try {
    if (const Duration duration = parse_duration(text, Field{"--duration"}); duration > 0s) {
      return duration;
    }
    throw InputError("--duration: must be longer than 0s");
  } catch (const BadField& bad) {
    throw InputError(fmt::format("--duration: {}", bad.what()));
  }
}

std::optional<std::string> read_listen(const std::optional<std::string>& text) {
  try {
    if (!text || is_loopback(parse_address(*text).host)) {
      return text;
    }
    throw InputError("--listen: the demo has no tokens, so it takes only a loopback address");
  } catch (const BadField& bad) {
    throw InputError(fmt::format("--listen: {}", bad.what()));
  }
}

/// Standard output: a time, a speaker and a headline, with the reason beneath.
class Stage {
 public:
  void say(Duration now, std::string_view speaker, const Narration& narration) const {
    const fmt::text_style style =
        narration.tone == Tone::plain
            ? fmt::text_style{}
            : fmt::emphasis::bold |
                  fmt::fg(narration.tone == Tone::good ? fmt::terminal_color::green
                                                       : fmt::terminal_color::yellow);
    write_line(fmt::format("{:5.1f}s  {:<6} {}", std::chrono::duration<double>(now).count(),
                           speaker,
                           fmt::format(coloured_ ? style : fmt::text_style{}, "{}",
                                       printable(narration.headline, longest_text))));
    write_wrapped(printable(narration.reason, longest_text));
    flush_output();
  }

 private:
  /// Each clause begins a line.
  static void write_wrapped(std::string_view text) {
    constexpr std::size_t indent = 17;
    constexpr std::size_t width = 100 - indent;
    while (!text.empty()) {
      const std::size_t clause_end = std::min(text.find("; "), text.size() - 1) + 1;
      const std::size_t end = clause_end <= width ? clause_end : text.rfind(' ', width);
      write_line(fmt::format("{:{}}{}", "", indent, text.substr(0, end)));
      text.remove_prefix(end >= text.size() ? text.size() : end + 1);
    }
  }

  bool coloured_ = output_has_colour();
};

/// Connects the simulated fleet and the narrator to the topics, as any outside program would be.
class Performance {
 public:
  Performance(kafka::Cluster& cluster, Duration duration)
      : cluster_(cluster),
        duration_(duration),
        fleet_(duration),
        writer_(cluster),
        events_(cluster, cluster.topics().events),
        decisions_(cluster, cluster.topics().decisions) {
    events_.read_partitions(1);
    decisions_.read_partitions(1);
    send(cluster.topics().events, DemoFleet::registration());
  }

  [[nodiscard]] bool over() const { return now() >= duration_; }

  /// Takes a few milliseconds.
  void step() {
    std::optional<Record> decision = decisions_.next(10);
    hear_guests();
    for (; decision; decision = decisions_.next()) {
      hear_weir(*decision);
    }
    if (started_) {
      move_fleet();
    }
  }

  void conclude() const {
    write_line("\nSummary, of a simulated fleet:");
    for (const std::string& line : narrator_.summary()) {
      write_line("  " + printable(line, longest_text));
    }
    if (!fleet_.script_ended()) {
      write_line("  The story was cut short; it needs --duration 5s or more.");
    }
    flush_output();
  }

 private:
  [[nodiscard]] Duration now() const {
    return started_ ? cluster_.clock().steady() - *started_ : Duration{};
  }

  void send(const std::string& topic, const std::vector<Event>& events) {
    for (const Event& event : events) {
      writer_.write(topic, fleet_key, encode_event(event, Format::json));
    }
  }

  void tell(std::string_view speaker, const Event& event) const {
    if (const std::optional<Narration> narration = narrate(event)) {
      stage_.say(now(), speaker, *narration);
    }
  }

  void hear_guests() {
    while (const std::optional<Record> record = events_.next()) {
      if (record->key == fleet_key) {
        continue;
      }
      const auto decoded = decode_event(record->bytes, Format::json);
      if (const auto* event = std::get_if<Event>(&decoded)) {
        tell("you", *event);
      }
    }
  }

  void hear_weir(const Record& record) {
    Decision decision;
    try {
      decision = decode_decision(record.bytes, Format::json).decision;
    } catch (const std::runtime_error&) {
      stage_.say(now(), "you", {"That is not a decision; events go to the topic weir.events."});
      return;
    }
    if (!started_ && std::holds_alternative<Pong>(decision.payload)) {
      started_ = cluster_.clock().steady();
      return;
    }
    fleet_.observe(decision, now());
    stage_.say(now(), "weir", narrator_.narrate(decision, now()));
  }

  void move_fleet() {
    const FleetActivity activity = fleet_.act(now());
    for (const std::string& remark : activity.remarks) {
      stage_.say(now(), "fleet", {.headline = remark, .tone = Tone::warning});
    }
    for (const Event& event : activity.events) {
      tell("fleet", event);
    }
    send(cluster_.topics().events, activity.events);
    send(cluster_.topics().metrics, activity.samples);
  }

  kafka::Cluster& cluster_;
  Duration duration_;
  std::optional<Duration> started_;
  DemoFleet fleet_;
  DemoNarrator narrator_;
  Stage stage_;
  kafka::Writer writer_;
  kafka::TopicReader events_;
  kafka::TopicReader decisions_;
};

}  // namespace

int demo(const DemoOptions& options) {
  const Duration duration = read_duration(options.duration);
  const StopSignals signals;
  // The narrative tells of all that the log would warn of.
  set_log_threshold(Severity::error);
  Config config{.http = {.listen = read_listen(options.listen)}};
  const kafka::MockBroker broker{config.kafka.prefix};
  config.kafka.brokers = broker.address();
  config.kafka.format = Format::json;
  // The embedded broker sleeps through the whole of a fetch's wait, even when a record comes.
  config.kafka.properties = {{"fetch.wait.max.ms", "20"}};
  http::Console console{config, &open_journal_of};
  write_line(fmt::format(introduction, config.kafka.brokers, console.url()));
  flush_output();

  std::packaged_task<void(std::stop_token)> service{[&](const std::stop_token& stop) {
    FixedPolicy policy{config.policy};
    kafka::serve_embedded(config, policy, console.audience(config.kafka.prefix), stop);
  }};
  std::future<void> ended = service.get_future();
  std::jthread service_thread{std::move(service)};

  kafka::Cluster cluster{config.kafka, {}};
  Performance performance{cluster, duration};
  while (!performance.over() && !signals.token().stop_requested() &&
         ended.wait_for(0s) != std::future_status::ready) {
    performance.step();
  }
  service_thread.request_stop();
  ended.get();
  performance.conclude();
  return EXIT_SUCCESS;
}

}  // namespace weir
