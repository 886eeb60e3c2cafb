#include "cli/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "codec/decision_codec.hpp"
#include "connectors/file/event_lines.hpp"
#include "connectors/file/output.hpp"
#include "runtime/replayer.hpp"

namespace weir {
namespace {

/// Pongs come last, so that whoever has read one has read all of its tick.
void print_tick(const DecisionHeader& header, const Outcome& outcome, const Rejects& rejects) {
  const auto print = [&](const std::vector<Decision>& decisions, bool pongs) {
    for (const Decision& decision : decisions) {
      if (std::holds_alternative<Pong>(decision.payload) == pongs) {
        write_line(encode_decision(header, decision, Format::json));
      }
    }
  };
  print(outcome.decisions, false);
  print(rejects.decisions(header.tick, outcome.next_index), false);
  print(outcome.decisions, true);
}

bool is_ping(const Event& event) {
  return std::holds_alternative<Ping>(event.payload);
}

}  // namespace

int replay(const ReplayOptions& options) {
  const Config config = options.engine.load();
  InputFile input(options.file);
  Engine engine(config.engine.threads);
  std::size_t rejected = 0;
  std::int64_t unanswered_pings = 0;

  Replayer replayer(engine,
                    {.policy = config.policy,
                     .events_per_tick = static_cast<std::size_t>(config.engine.events_per_tick),
                     .auto_ack = options.auto_ack},
                    [&](const auto& tick, const Outcome& outcome, const Rejects& rejects) {
                      print_tick({config.kafka.prefix, tick->epoch, tick->number, tick->now.wall},
                                 outcome, rejects);
                      flush_output();
                      rejected += rejects.count();
                      unanswered_pings -= std::ranges::count_if(tick->events, is_ping);
                    });
  // A named pipe is a file like any other: where it pauses must not change the ticks.
  const bool streaming = options.file == "-";
  const std::function<void()> before_waiting = [&] {
    if (streaming && (unanswered_pings > 0 || input.is_terminal())) {
      replayer.flush();
    }
  };

  while (auto line = read_event_line(input, before_waiting)) {
    if (const auto* event = std::get_if<Event>(&line->content); event && is_ping(*event)) {
      ++unanswered_pings;
    }
    replayer.add(std::move(line->content), line->number);
  }
  replayer.flush();

  if (rejected > 0) {
    fmt::print(stderr, "{}: {} rejected; see \"reject\" in the output\n", input.name(),
               rejected == 1 ? "1 line was" : fmt::format("{} lines were", rejected));
  }
  return rejected > 0 ? 1 : 0;
}

}  // namespace weir
