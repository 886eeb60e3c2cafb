#include "cli/replay_journal.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "cli/open_journal.hpp"
#include "connectors/file/output.hpp"
#include "debug/actor_state.hpp"
#include "debug/announcer.hpp"
#include "debug/fields_json.hpp"
#include "debug/verifier.hpp"
#include "debug/what_if.hpp"

namespace weir {
namespace {

std::optional<debug::JobFilter> followed_job(const ReplayOptions& options) {
  return options.job ? std::optional{debug::JobFilter{*options.job, options.run}} : std::nullopt;
}

/// Prints ticks as they were published.
class Player {
 public:
  Player(const debug::Tape& tape, const ReplayOptions& options)
      : announcer_(tape.image().get()), events_(options.events) {
    if (const auto job = followed_job(options)) {
      trail_.emplace(*job, tape.image().get());
    }
  }

  void play(const JournalEntry& entry) {
    for (const Event& event : entry.tick.events) {
      if (events_ && !entry.lead_in && (!trail_ || trail_->concerns(event))) {
        const std::string scope =
            event.scope.empty() ? "" : R"("scope":)" + debug::json_text(event.scope) + ',';
        write_line(fmt::format(R"({{"tick":"{}",{}"event":{}}})", entry.tick.number, scope,
                               encode_event(event, Format::json)));
      }
    }
    const DecisionHeader header = debug::header_of(entry);
    for (const Decision& decision : announcer_.decisions(entry)) {
      if ((!trail_ || trail_->takes(decision)) && !entry.lead_in) {
        write_line(encode_decision(header, decision, Format::json));
        ++printed_;
      }
    }
  }

  [[nodiscard]] std::int64_t printed() const { return printed_; }

 private:
  debug::Announcer announcer_;
  std::optional<debug::JobTrail> trail_;
  bool events_;
  std::int64_t printed_ = 0;
};

int play(debug::Tape& tape, const ReplayOptions& options) {
  Player player(tape, options);
  std::optional<debug::Verifier> verifier;
  if (options.verify) {
    verifier.emplace(tape, options.engine.load().engine.threads);
  }
  while (const auto entry = tape.next()) {
    if (const auto difference = verifier ? verifier->difference(*entry) : std::nullopt) {
      flush_output();
      fmt::print(stderr, "{}\n", *difference);
      return 1;
    }
    player.play(*entry);
  }
  flush_output();
  tape.require_ticks();
  if (verifier) {
    fmt::print(stderr, "verified {}: decided anew, every effect is as recorded\n",
               to_text(tape.span()));
  }
  if (const auto job = followed_job(options); job && player.printed() == 0) {
    fmt::print(stderr, "no decision on {} in {}\n", to_text(*job), to_text(tape.span()));
  }
  return 0;
}

}  // namespace

int replay_journal(const ReplayOptions& options) {
  const debug::Range range = range_of(options.source);
  JournalOptions source = options.source;
  source.file = options.file;
  if (options.dump) {
    debug::ActorName actor = debug::ActorName::parse(*options.dump);
    actor.run = options.run;
    write_line(debug::actor_state(
        *debug::state_at(*open_journal(source, options.engine.config), range.until), actor));
  } else if (options.what_if) {
    const Policy policy = load_config(*options.what_if).policy;
    const auto journal = open_journal(source, options.engine.config);
    debug::Tape tape(*journal, range);
    const debug::Changes changes =
        debug::what_if(tape, policy, followed_job(options), options.engine.load().engine.threads);
    write_line(options.json ? changes_json(changes) : changes_text(changes));
  } else {
    const auto journal = open_journal(source, options.engine.config);
    debug::Tape tape(*journal, range);
    return play(tape, options);
  }
  flush_output();
  return 0;
}

}  // namespace weir
