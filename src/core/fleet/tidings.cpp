#include "core/fleet/tidings.hpp"

#include "core/model/overloaded.hpp"
#include "core/placement/matching.hpp"

namespace weir {
namespace {

/// A `NoSchedule` taint keeps a daemon from coming, but does not send it away.
void match_node(const FleetLedger& ledger, JobId daemon, const NodeSpec& node,
                std::map<JobId, JobRequest>& mail) {
  const Demand& demand = ledger.job(daemon)->demand;
  const auto tell = [&](NodeMatch::Kind kind, std::string why) {
    mail[daemon].inputs.emplace_back(NodeMatch{node.name, kind, std::move(why)});
  };
  if (const Taint* taint = untolerated(demand, node.taints, TaintEffect::no_execute)) {
    tell(NodeMatch::Kind::unwanted, "the node has the taint " + to_text(*taint));
  } else if (!is_of_kind(demand, node)) {
    tell(NodeMatch::Kind::unwanted, "the node no longer matches the daemon");
  } else if (barring_taint(demand, node.taints) == nullptr) {
    tell(NodeMatch::Kind::wanted, {});
  }
}

void greet(const FleetLedger& ledger, const JobSpec& job, std::map<JobId, JobRequest>& mail) {
  const JobId id = ledger.id_of(job.key);
  for (const JobKey& parent : job.after) {
    if (const JobState* outcome = ledger.find_ended(parent)) {
      mail[id].inputs.emplace_back(ParentEnded{parent, *outcome});
    }
  }
  if (job.kind == JobKind::daemon) {
    for (const std::string& node : ledger.all_nodes()) {
      match_node(ledger, id, *ledger.find_node(node), mail);
    }
  }
}

}  // namespace

void spread_tidings(const FleetLedger& ledger, const Effect& effect,
                    std::map<JobId, JobRequest>& mail) {
  std::visit(
      Overloaded{
          [&](const JobSet& set) { greet(ledger, *set.job, mail); },
          [&](const JobRetired& retired) {
            for (const JobId child : ledger.kin().children(effect.job)) {
              mail[child].inputs.emplace_back(ParentEnded{effect.job, retired.outcome});
            }
          },
          [&](const NodeSet& set) {
            for (const JobId daemon : ledger.kin().daemons()) {
              match_node(ledger, daemon, *set.node, mail);
            }
          },
          [&](const NodeRemoved& removed) {
            for (const JobId daemon : ledger.kin().daemons()) {
              mail[daemon].inputs.emplace_back(NodeMatch{removed.name, NodeMatch::Kind::removed});
            }
          },
          [](const auto&) {},
      },
      effect.change);
}

}  // namespace weir
