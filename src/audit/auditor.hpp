// Follows a journal with books of its own, and holds every place to the rules then in force.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include "audit/findings.hpp"
#include "codec/journal_codec.hpp"

namespace weir::audit {

/// A place is checked when it is made, against everything on its node. It is checked again at the
/// end of any tick that changes the rules or its node, unless it is being given up.
class Auditor {
 public:
  /// Is given each grant that overlaps the range: when it ends, or else at the close.
  using Export = std::function<void(const Grant&)>;

  /// `image` is the state before the first tick, or null.
  Auditor(const Image* image, Export sink);

  /// Takes every tick, in order.
  void take(const JournalEntry& entry);
  Verdict close();

 private:
  using Key = std::pair<JobKey, AttemptId>;
  struct Stay {
    Grant grant;
    bool leaving = false;
    bool in_doubt = false;  // Its CUTOVER is unanswered.
  };
  struct Host {
    std::shared_ptr<const NodeSpec> spec;
    std::string lease;
    std::set<Key> stays;
  };

  void apply(const Effect& effect);
  void follow_step(const Effect& effect, const Migrated& migrated);
  Stay& admit(std::shared_ptr<const JobSpec> job, AttemptId leg, const Placement& place);
  void grant(const Effect& effect, std::shared_ptr<const JobSpec> job, AttemptId leg,
             const Placement& place, const std::string& message);
  void mark_leaving(const Key& key, std::string_view end);
  void end(const Key& key, std::string_view how);
  void clear(const std::string& node, std::string_view how);
  void check(Stay& stay, bool is_new);
  void check_as_updated(Grant& held);
  /// Once for each rule. An empty `fault` is none.
  void blame(Grant& held, const HardRule& rule, std::string fault);
  void check_request(const Effect& effect, const NodeRequested& requested);
  void note(Violation violation);

  Export export_;
  std::vector<HardRule> rules_;
  std::map<JobKey, std::shared_ptr<const JobSpec>> jobs_;
  std::map<std::string, Host> hosts_;
  std::map<Key, Stay> stays_;
  std::set<std::string> changed_;  // Nodes, in the tick in progress.
  std::set<std::string> rule_names_;
  debug::TickStamp now_;
  bool in_range_ = false;
  Verdict verdict_;
};

/// Throws debug::NotInJournal and JournalError.
Verdict audit(JournalLog& log, const debug::Range& range, const Auditor::Export& sink);

}  // namespace weir::audit
