// A job's status as it is now. The published one stays as it was while a command awaits its ack.
#pragma once

#include "core/job/ledger.hpp"

namespace weir::view {

struct StatusGist {
  JobState state = JobState::waiting;
  Reason reason = Reason::none;
};

/// For a pass over all jobs: it makes no message.
StatusGist present_gist(const JobLedger& job);
JobStatus present_status(const JobLedger& job);

}  // namespace weir::view
