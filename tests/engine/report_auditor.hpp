// The part of the auditor that follows reports, silence and the hold.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/tick.hpp"

namespace weir::test {

class ReportAuditor {
 public:
  enum class Listed : std::uint8_t { no, running, ended };

  /// Before the tick's effects and decisions.
  void begin(const Tick& tick);
  void forget(const std::string& node) { nodes_.erase(node); }
  /// After the tick's effects, for each of its reports from a registered node.
  void hear(const std::string& node);
  void take_notice(const Notice& notice);
  void end() const;

  [[nodiscard]] bool takes_work(const std::string& node) const;
  /// Whether a list of this tick says so, from `node` or with none from any.
  [[nodiscard]] bool says(Listed listed, const std::optional<std::string>& node, const JobKey& job,
                          AttemptId id) const;
  /// On the clock that runs while both inputs are caught up.
  [[nodiscard]] Duration now() const { return now_; }
  [[nodiscard]] Duration grace() const { return policy_.grace; }

 private:
  struct Node {
    Duration heard{};
    NoticeKind last = NoticeKind::node_back;
  };

  void require(bool holds, const std::string& what) const;
  [[nodiscard]] bool many_are_silent() const;

  ReconciliationPolicy policy_;
  std::uint64_t tick_ = 0;
  std::uint64_t epoch_ = 0;
  Moment last_;
  Duration now_{};
  Duration disturbed_{};  // The last tick that may have given the nodes more time,
  Duration took_over_{};  // and the last that must have.
  Duration hold_ended_{};
  bool holding_ = false;
  std::map<std::string, Node> nodes_;
  std::vector<Report> reports_;  // Of this tick.
};

}  // namespace weir::test
