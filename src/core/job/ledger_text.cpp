// A job's ledger as text, for tests and the debugger.
#include <fmt/format.h>

#include <array>

#include "core/job/ledger.hpp"
#include "core/model/dump.hpp"

namespace weir {

std::string JobLedger::describe() const {
  const std::optional<JobState> ending = outcome();
  std::string text = fmt::format(
      "job {} outcome={} counts={} failed={} idle_since={} avoid={} setback={} error={}\n",
      dump(*spec_), ending ? to_text(*ending) : "none", fmt::join(counts_, ","), failed_,
      dump(idle_since_), fmt::join(avoid_, ","), dump(last_setback_), dump(first_error_));
  text += fmt::format("  waiting_since={} refused={} upgrade {} previous={}\n",
                      dump(waiting_since_), last_refusal_ ? dump(*last_refusal_) : "never",
                      dump(upgrade_), previous_ ? dump(**previous_) : "none");
  for (const JobKey& parent : succeeded_parents_) {
    text += fmt::format("  after {} has succeeded\n", dump(parent));
  }
  if (status_) {
    text += fmt::format("  status {} {} {}\n", to_text(status_->state), to_text(status_->reason),
                        dump(status_->message));
  }
  for (std::int32_t index = 0; index < rows(); ++index) {
    const Task row = task(index);
    text += fmt::format(
        "  task {} phase={} failed={} attempts={} setbacks={} leg={} resume={} failures={} home={} "
        "left={}\n",
        index, static_cast<int>(row.phase), row.failed, row.attempts, row.setbacks, row.leg,
        dump(row.resume), row.failures, dump(row.home), dump(row.left));
  }
  for (const auto& [id, attempt] : attempts_) {
    text += fmt::format("  attempt {} cluster={} node={} deadline={} releases={} {} {}\n", dump(id),
                        dump(attempt.cluster), dump(attempt.node),
                        attempt.deadline ? dump(*attempt.deadline) : "none", attempt.releases,
                        attempt.releases > 0 ? to_text(attempt.cause) : "", dump(attempt.message));
    if (const Move* move = attempt.move.get()) {
      text += fmt::format("    migration {} {} sends={} from {} to {} copy={}\n", to_text(move->id),
                          to_text(attempt.step), attempt.sends, dump(move->from), dump(move->to),
                          move->copy_rate.count);
    }
    text += fmt::format("    aborts={} since={} stuck={}\n", attempt.aborts, dump(attempt.since),
                        stuck_.contains(id) ? dump(stuck_.at(id)) : "no");
  }
  return text;
}

std::string_view to_text(TaskPhase phase) {
  constexpr auto names =
      std::to_array<std::string_view>({"waiting", "backing_off", "placing", "running", "ended"});
  return names.at(static_cast<std::size_t>(phase));
}

}  // namespace weir
