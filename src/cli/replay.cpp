#include "cli/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "cli/replay_journal.hpp"
#include "codec/decision_codec.hpp"
#include "connectors/file/event_lines.hpp"
#include "connectors/file/journal_file.hpp"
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

void record_tick(JournalFileWriter& recording, const std::string& shard, const Tick& tick,
                 const Outcome& outcome) {
  for (const std::string& chunk :
       encode_journal_entry({.tick = without_refused(tick, outcome.refused),
                             .effects = outcome.effects,
                             .engine_version = WEIR_VERSION,
                             .shard = shard})) {
    recording.append(chunk);
  }
}

int replay_events(const ReplayOptions& options) {
  const Config config = options.engine.load();
  InputFile input(*options.file);
  std::optional<JournalFileWriter> recording;
  if (options.record) {
    recording.emplace(*options.record);
  }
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
                      if (recording) {
                        record_tick(*recording, config.kafka.prefix, *tick, outcome);
                      }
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
  if (recording) {
    recording->finish();
  }

  if (rejected > 0) {
    fmt::print(stderr, "{}: {} rejected; see \"reject\" in the output\n", input.name(),
               rejected == 1 ? "1 line was" : fmt::format("{} lines were", rejected));
  }
  return rejected > 0 ? 1 : 0;
}

}  // namespace

int replay(const ReplayOptions& options) {
  if (options.journal || (options.file && is_journal_file(*options.file))) {
    if (options.auto_ack || options.record) {
      throw InputError("--auto-ack and --record go with a file of events, not with a journal");
    }
    return replay_journal(options);
  }
  if (!options.file) {
    throw InputError("FILE is required, or --journal with --config");
  }
  const JournalOptions& source = options.source;
  if (source.shard || source.from || source.until || options.verify || options.events ||
      options.job || options.dump || options.what_if) {
    throw InputError(
        *options.file +
        ": is no recording, which those flags need; make one from a file of events with --record");
  }
  return replay_events(options);
}

}  // namespace weir
