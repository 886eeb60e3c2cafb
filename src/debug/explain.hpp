// Reopens the moment of a decision, or of a job's wait, and asks every node again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codec/decision_codec.hpp"
#include "core/cluster/survey.hpp"
#include "debug/tape.hpp"
#include "debug/trail.hpp"

namespace weir {
class Mirror;
}

namespace weir::debug {

/// The choice that there was at one moment.
struct Choice {
  TickStamp at;
  std::string policy;   // Of placement.
  std::string cluster;  // Set where the job was bound to one.
  bool is_move = false;
  std::int32_t together = 1;  // Tasks that have to start at once.
  std::optional<Placement> taken;
  Survey survey;
};

struct Explanation {
  std::optional<JobKey> job;
  // Where a job was asked about.
  std::optional<JobStatus> status;
  TickStamp as_of;
  std::vector<PublishedDecision> history;               // Its latest decisions, oldest first.
  std::vector<std::pair<AttemptId, Placement>> booked;  // The first few of its places.
  /// Set if its place is wanted, and lies before the journal, which begins after this tick.
  std::optional<TickStamp> trimmed;

  std::optional<PublishedDecision> decision;
  std::vector<Event> events;  // Of the decision's tick, about its job or its nodes.
  std::optional<Choice> choice;
};

/// Only in the spelling that Weir gives it.
std::optional<DecisionId> decision_id_in(const std::string& text);

// These throw NotInJournal.
/// A later step of a migration is explained by the choice of its PRECOPY.
Explanation explain_decision(JournalLog& log, DecisionId id);
/// Why the job's latest run, or this task of it, waits or cannot move; or else its latest place.
Explanation explain_job(JournalLog& log, JobFilter job, std::optional<std::int32_t> task,
                        const std::optional<Bound>& until);

/// What the present alone says of a job that the mirror has: no history, and no past choice.
/// Waiting tasks that go to one cluster are all booked on trial; with over `most_tried`, it has no
/// choice.
Explanation explain_live_job(Mirror& mirror, const JobKey& job, std::optional<std::int32_t> task,
                             std::int32_t most_tried);

// Each shows the best `places` and the one that was taken, and does not end in a line break.
std::string explanation_text(const Explanation& explanation, std::size_t places);
std::string explanation_json(const Explanation& explanation, std::size_t places);

/// Indices into the survey's fits.
std::vector<std::size_t> shown_fits(const Choice& choice, std::size_t places);

}  // namespace weir::debug
