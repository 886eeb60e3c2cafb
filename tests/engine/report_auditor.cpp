#include "tests/engine/report_auditor.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>

namespace weir::test {

void ReportAuditor::require(bool holds, const std::string& what) const {
  if (!holds) {
    BOOST_ERROR("tick " << tick_ << ": " << what);
  }
}

void ReportAuditor::begin(const Tick& tick) {
  tick_ = tick.number;
  if (tick.policy) {
    policy_ = tick.policy->reconciliation;
  }
  const Duration step = std::min(tick.now.engine - last_.engine, tick.now.metrics - last_.metrics);
  now_ += step;
  if (tick.epoch != epoch_) {
    took_over_ = now_;
  }
  if (tick.epoch != epoch_ || tick.now.wall - last_.wall > step) {
    disturbed_ = now_;
  }
  last_ = tick.now;
  epoch_ = tick.epoch;
  reports_.clear();
  for (const Event& event : tick.events) {
    if (const auto* report = std::get_if<Report>(&event.payload)) {
      reports_.push_back(*report);
    }
  }
}

void ReportAuditor::hear(const std::string& node) {
  nodes_[node].heard = now_;
}

void ReportAuditor::take_notice(const Notice& notice) {
  if (notice.kind >= NoticeKind::reservations_shrunk) {
    return;
  }
  if (notice.node.empty()) {
    const bool begins = notice.kind == NoticeKind::holding;
    require(std::exchange(holding_, begins) != begins, "a notice of the hold is repeated");
    hold_ended_ = now_;
    return;
  }
  BOOST_REQUIRE_MESSAGE(nodes_.contains(notice.node), notice.node << " has never reported");
  Node& node = nodes_.at(notice.node);
  const NoticeKind last = std::exchange(node.last, notice.kind);
  const Duration silence = now_ - std::max(node.heard, took_over_);
  bool right = node.heard == now_;
  if (notice.kind == NoticeKind::node_suspect) {
    right = last == NoticeKind::node_back && silence >= policy_.suspect_after;
  } else if (notice.kind == NoticeKind::node_lost && last == NoticeKind::node_returning) {
    right = silence >= policy_.suspect_after;
  } else if (notice.kind == NoticeKind::node_lost) {
    right = last == NoticeKind::node_suspect && !holding_ &&
            std::min(silence, now_ - hold_ended_) >= policy_.lost_after;
  } else if (notice.kind == NoticeKind::node_returning) {
    right &= last == NoticeKind::node_lost;
  } else {
    right &= last == NoticeKind::node_suspect || last == NoticeKind::node_returning;
  }
  require(right, "a notice that is not due: " + notice.message);
}

void ReportAuditor::end() const {
  require(holding_ == many_are_silent(), "the hold does not follow the number of suspects");
  for (const auto& [name, node] : nodes_) {
    const Duration silence = now_ - std::max(node.heard, disturbed_);
    if (node.last == NoticeKind::node_suspect) {
      require(node.heard < now_, name + " reports and stays suspect");
      require(holding_ || std::min(silence, now_ - hold_ended_) < policy_.lost_after,
              name + " should be lost");
    } else if (node.last == NoticeKind::node_lost) {
      require(node.heard < now_, name + " reports and stays lost");
    } else {
      require(silence < policy_.suspect_after, name + " should be suspect");
    }
  }
}

bool ReportAuditor::many_are_silent() const {
  const auto count = [&](NoticeKind kind) {
    return std::ranges::count(nodes_, kind, [](const auto& node) { return node.second.last; });
  };
  const auto silent = count(NoticeKind::node_suspect);
  const auto all = std::ssize(nodes_) - count(NoticeKind::node_lost);
  return silent >= policy_.hold_nodes &&
         static_cast<double>(silent) / static_cast<double>(all) > policy_.hold_fraction;
}

bool ReportAuditor::takes_work(const std::string& node) const {
  return !nodes_.contains(node) || nodes_.at(node).last == NoticeKind::node_back;
}

bool ReportAuditor::says(Listed listed, const std::optional<std::string>& node, const JobKey& job,
                         AttemptId id) const {
  return std::ranges::any_of(reports_, [&](const Report& report) {
    if (!report.tasks || node.value_or(report.node) != report.node) {
      return false;
    }
    const auto task = std::ranges::find_if(*report.tasks, [&](const ReportedTask& one) {
      return one.job == job && one.task == id.task && one.attempt == id.attempt;
    });
    if (task == report.tasks->end()) {
      return listed == Listed::no;
    }
    return listed == (task->ended ? Listed::ended : Listed::running);
  });
}

}  // namespace weir::test
