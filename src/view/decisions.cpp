#include <ranges>

#include "debug/trail.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

bool concerns_node(const Decision& decision, const std::string& node) {
  if (const auto* migrate = std::get_if<Migrate>(&decision.payload)) {
    return migrate->move->from.node == node || migrate->move->to.node == node;
  }
  return (is_command(decision) || std::holds_alternative<Notice>(decision.payload) ||
          std::holds_alternative<Throttle>(decision.payload)) &&
         decision_key(decision) == node;
}

}  // namespace

DecisionFilter::DecisionFilter(const Query& query)
    : job_(query.text("job")),
      run_(query.text("run")),
      node_(query.text("node")),
      pool_(query.pool()),
      scope_(query.scope),
      kind_(query.choice("kind", decision_kinds)) {}

bool DecisionFilter::takes(const Announced& announced) const {
  const Decision& decision = announced.decision;
  if (job_ || run_) {
    const auto* reject = std::get_if<Reject>(&decision.payload);
    const JobKey* job = reject != nullptr ? &reject->job : debug::job_of(decision);
    if (job == nullptr || (job_ && *job_ != job->name) || (run_ && *run_ != job->run)) {
      return false;
    }
  }
  const std::string_view pool = announced.job ? announced.job->pool : std::string_view{};
  const auto* notice = std::get_if<Notice>(&decision.payload);
  const bool is_public = notice != nullptr && !notice->node.empty();
  return (is_public || pool_within(pool, scope_)) && pool_within(pool, pool_) &&
         kind_.value_or(decision.payload.index()) == decision.payload.index() &&
         (!node_ || concerns_node(decision, *node_));
}

std::string decision_line(const Board& board, const Announced& announced) {
  const auto [header, decision] = board.published(announced);
  return encode_decision(header, decision, Format::json);
}

Json list_decisions(Board& board, const Query& query) {
  const DecisionFilter filter{query};
  Pager<const Announced*> pager{query};
  std::uint64_t tick = 0;
  double from_its_end = 0;
  for (const Announced& one : board.decisions() | std::views::reverse) {
    from_its_end = std::exchange(tick, one.tick) == one.tick ? from_its_end + 1 : 0;
    if (filter.takes(one)) {
      pager.offer({{-static_cast<double>(tick), from_its_end}}, &one);
    }
  }
  return pager.page(board,
                    [&](const Announced* one) { return Json::parse(decision_line(board, *one)); });
}

}  // namespace weir::view
