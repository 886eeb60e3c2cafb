#include "core/cluster/neighbours.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/cluster/state.hpp"
#include "core/model/lookup.hpp"
#include "core/placement/matching.hpp"
#include "core/placement/miss.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

std::string selection_text(const Affinity& rule) {
  std::string text = rule.job.empty() ? "a job" : fmt::format("job '{}'", rule.job);
  for (std::string_view joint = " labelled"; const auto& [key, value] : rule.labels) {
    text += fmt::format("{} {}={}", std::exchange(joint, " and"), key, value);
  }
  for (const LabelExpression& test : rule.match) {
    text += " and " + to_text(test);
  }
  return text;
}

}  // namespace

const std::string* domain_of(const NodeSpec& node, const std::string& label) {
  return label.empty() ? &node.name : lookup(node.labels, label);
}

std::vector<const Booking*> members_of(const ClusterLedger& ledger, const JobKey& job) {
  std::vector<const Booking*> members;
  for (const BookingId id : ledger.directory().named(job.name)) {
    const Booking& booking = ledger.booking(id);
    if (booking.job->key == job && !booking.releasing && booking.role != Role::arriving) {
      members.push_back(&booking);
    }
  }
  return members;
}

Neighbours::Neighbours(const ClusterState& state, const JobSpec& job, const Booking* moving,
                       bool ahead)
    : state_(state), ledger_(state.ledger()), job_(job), moving_(moving), ahead_(ahead) {
  if (job.layout.max_per_node > 0) {
    rules_.push_back(
        {.kind = Kind::per_node, .most = job.layout.max_per_node, .counts_own = false});
  }
  for (const Affinity& affinity : job.layout.affinity) {
    rules_.push_back(affinity_rule(Kind::together, affinity));
  }
  for (const Affinity& affinity : job.layout.anti_affinity) {
    rules_.push_back(affinity_rule(Kind::apart, affinity));
  }
  for (const Spread& spread : job.layout.spread) {
    rules_.push_back(spread_rule(spread));
  }
  if (!job.layout.spread.empty()) {
    for (const Booking* member : members_of(ledger_, job.key)) {
      confine_spreads(ledger_.node(member->node));
    }
  }
  add_repellers();
  add_wishes();
}

void Neighbours::add_wishes() {
  for (const Wish& wish : job_.layout.prefer) {
    if (wish.match.empty()) {
      wishes_.push_back(wish.spread     ? spread_rule(*wish.spread)
                        : wish.affinity ? affinity_rule(Kind::together, *wish.affinity)
                                        : affinity_rule(Kind::apart, wish.anti_affinity.value()));
      wishes_.back().weight = wish.weight;
    }
  }
}

void Neighbours::find_fewest(Rule& rule) {
  const bool enough = !rule.tasks.empty() && std::ssize(rule.tasks) >= rule.spread->min_domains;
  rule.fewest = enough ? std::ranges::min(std::views::values(rule.tasks)) : 0;
}

void Neighbours::count(Rule& rule, const NodeAccount* node) {
  if (const std::string* domain = node != nullptr ? domain_of(*node->spec, rule.over) : nullptr) {
    ++rule.tasks[*domain];
  }
}

/// A task that is being released is no company, but is still there; and so is one with a hold.
Neighbours::Rule Neighbours::affinity_rule(Kind kind, const Affinity& affinity) const {
  Rule rule{kind, affinity.over, &affinity, 0, selects(affinity, job_)};
  for (const BookingId id : ledger_.directory().near(affinity)) {
    const Booking& booking = ledger_.booking(id);
    if (counts(booking) && selects(affinity, *booking.job) &&
        (kind == Kind::apart || !booking.releasing)) {
      count(rule, &ledger_.node(booking.node));
    }
  }
  for (const auto& [holder, room] : ledger_.holds().all()) {
    if (kind == Kind::apart && holder != job_.key && selects(affinity, *room.job)) {
      for (const Placement& place : room.hold.places) {
        count(rule, ledger_.find_node(place.node));
      }
    }
  }
  return rule;
}

bool Neighbours::could_take_task(NodeId id) const {
  const NodeAccount& node = ledger_.node(id);
  const Loan* loan = ledger_.find_loan(id);
  const bool lent = loan == nullptr || job_.kind != JobKind::batch ||
                    (loan->state != LoanState::unselected && loan->state != LoanState::closed);
  return node.healthy && !node.cordoned && node.liveness == Liveness::alive && lent &&
         rule_against(*state_.context.policy, job_, *node.spec) == nullptr &&
         most_tasks_on(job_.demand, *node.spec) > 0;
}

/// A required topology leaves a spread only the nodes in the domain of the job's tasks.
void Neighbours::confine_spreads(const NodeAccount& member) {
  const std::optional<Topology>& topology = job_.layout.topology;
  const std::string* own =
      topology && topology->required ? domain_of(*member.spec, topology->label) : nullptr;
  if (own == nullptr || std::exchange(confined_, true)) {
    return;
  }
  const std::set<NodeId>& inside = ledger_.directory().domains(topology->label).at(*own);
  for (Rule& rule : rules_) {
    if (rule.kind == Kind::spread && !rule.spread->among) {
      std::erase_if(rule.tasks, [&](const auto& entry) {
        return std::ranges::none_of(
            ledger_.directory().domains(rule.over).at(entry.first),
            [&](NodeId id) { return inside.contains(id) && could_take_task(id); });
      });
      find_fewest(rule);
    }
  }
}

/// A domain counts while it has a node that could take the task if it were empty.
Neighbours::Rule Neighbours::spread_rule(const Spread& spread) const {
  if (spread.among) {
    return shared_spread_rule(spread, *spread.among);
  }
  Rule rule{.kind = Kind::spread, .over = spread.over, .most = spread.max_skew, .spread = &spread};
  for (const auto& [domain, nodes] : ledger_.directory().domains(spread.over)) {
    if (std::ranges::any_of(nodes, [&](NodeId id) { return could_take_task(id); })) {
      rule.tasks[domain] = 0;
    }
  }
  for (const Booking* member : members_of(ledger_, job_.key)) {
    const std::string* domain = domain_of(*ledger_.node(member->node).spec, spread.over);
    if (member != moving_ && domain != nullptr && rule.tasks.contains(*domain)) {
      ++rule.tasks.at(*domain);
    }
  }
  find_fewest(rule);
  return rule;
}

/// A node that lacks the label of any of the job's spreads counts for none of them.
Neighbours::Rule Neighbours::shared_spread_rule(const Spread& spread, const Affinity& among) const {
  Rule rule{.kind = Kind::spread,
            .over = spread.over,
            .affinity = &among,
            .most = spread.max_skew,
            .counts_own = selects(among, job_),
            .spread = &spread};
  const auto is_counted = [&](NodeId id) {
    const NodeSpec& node = *ledger_.node(id).spec;
    const auto has_label = [&](const Spread& other) { return node.labels.contains(other.over); };
    return (spread.any_labels || labels_match(job_.demand, node.labels)) &&
           (spread.any_taints || barring_taint(job_.demand, node.taints) == nullptr) &&
           std::ranges::all_of(job_.layout.spread, has_label);
  };
  for (const auto& [domain, nodes] : ledger_.directory().domains(spread.over)) {
    if (std::ranges::any_of(nodes, is_counted)) {
      rule.tasks.emplace_hint(rule.tasks.end(), domain, 0);
    }
  }
  for (const BookingId id : ledger_.directory().near(among)) {
    if (const Booking& booking = ledger_.booking(id);
        &booking != moving_ && !booking.releasing && booking.role != Role::leaving &&
        selects(among, *booking.job) && is_counted(booking.node)) {
      count(rule, &ledger_.node(booking.node));
    }
  }
  find_fewest(rule);
  return rule;
}

void Neighbours::add_repellers() {
  for (const BookingId id : ledger_.directory().repelling(job_)) {
    if (const Booking& booking = ledger_.booking(id); counts(booking)) {
      note_repeller(*booking.job, &ledger_.node(booking.node));
    }
  }
  for (const auto& [holder, room] : ledger_.holds().all()) {
    if (!room.job->layout.anti_affinity.empty() && holder != job_.key) {
      for (const Placement& place : room.hold.places) {
        note_repeller(*room.job, ledger_.find_node(place.node));
      }
    }
  }
}

void Neighbours::note_repeller(const JobSpec& other, const NodeAccount* node) {
  for (const Affinity& affinity : other.layout.anti_affinity) {
    if (!selects(affinity, job_)) {
      continue;
    }
    auto rule = std::ranges::find_if(rules_, [&](const Rule& known) {
      return known.kind == Kind::repelled && known.over == affinity.over;
    });
    if (rule == rules_.end()) {
      rule = rules_.insert(rule, {.kind = Kind::repelled,
                                  .over = affinity.over,
                                  .counts_own = false,
                                  .repeller = to_text(other.key)});
    }
    count(*rule, node);
  }
}

void Neighbours::add(const NodeAccount& node) {
  confine_spreads(node);
  for (std::vector<Rule>* rules : {&rules_, &wishes_}) {
    for (Rule& rule : *rules) {
      if (rule.counts_own) {
        count(rule, &node);
      }
      if (rule.kind == Kind::spread) {
        find_fewest(rule);
      }
    }
  }
}

bool Neighbours::breaks(const Rule& rule, const NodeAccount& node) const {
  if (rule.kind == Kind::per_node) {
    return std::ranges::count_if(node.bookings, [&](BookingId id) {
             const Booking& booking = ledger_.booking(id);
             return counts(booking) && booking.job->key == job_.key;
           }) >= rule.most;
  }
  const std::string* domain = domain_of(*node.spec, rule.over);
  const std::int32_t* tasks = domain != nullptr ? lookup(rule.tasks, *domain) : nullptr;
  if (rule.kind == Kind::spread) {
    return domain == nullptr ||
           (tasks != nullptr && *tasks + (rule.counts_own ? 1 : 0) - rule.fewest > rule.most);
  }
  if (rule.kind == Kind::together) {
    // The first of tasks that want each other's company may go anywhere.
    return domain == nullptr || (tasks == nullptr && !(rule.counts_own && rule.tasks.empty()));
  }
  return tasks != nullptr;
}

std::optional<std::size_t> Neighbours::bar(const NodeAccount& node) const {
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    if (breaks(rules_[index], node)) {
      return index;
    }
  }
  return std::nullopt;
}

std::int32_t Neighbours::regret(const NodeAccount& node) const {
  std::int32_t sum = 0;
  for (const Wish& wish : job_.layout.prefer) {
    sum += labels_pass(wish.match, node.spec->labels) ? 0 : wish.weight;
  }
  for (const Rule& rule : wishes_) {
    sum += breaks(rule, node) ? rule.weight : 0;
  }
  return sum;
}

std::string Neighbours::describe(std::size_t index) const {
  const Rule& rule = rules_[index];
  const std::string domain = rule.over.empty() ? "node" : rule.over;
  if (!rule.over.empty() && ledger_.directory().domains(rule.over).empty()) {
    return fmt::format("needs a node with the label {}", rule.over);
  }
  switch (rule.kind) {
    case Kind::per_node:
      return fmt::format("may run only {} on a node", count_of(rule.most, "task"));
    case Kind::together:
      return fmt::format("must share a {} with {}", domain, selection_text(*rule.affinity));
    case Kind::apart:
      return fmt::format("may not share a {} with {}", domain, selection_text(*rule.affinity));
    case Kind::repelled:
      return fmt::format(
          "may not share a {} with jobs that have an anti-affinity to it, such as {}", domain,
          rule.repeller);
    case Kind::spread:
      break;
  }
  return fmt::format(
      "must keep within {} of the emptiest {} (at {}){}", count_of(rule.most, "task"), domain,
      rule.fewest, rule.affinity != nullptr ? ", counting " + selection_text(*rule.affinity) : "");
}

Reliefs Neighbours::reliefs() const {
  Reliefs reliefs;
  for (const Rule& rule : rules_) {
    if (rule.kind == Kind::together || (rule.kind == Kind::spread && rule.spread->among)) {
      reliefs |= only(Relief::arrival) | only(Relief::departure);
    } else if (rule.kind == Kind::apart || rule.kind == Kind::repelled) {
      reliefs |= only(Relief::departure);
    }
  }
  return reliefs;
}

}  // namespace weir
