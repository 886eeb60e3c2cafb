#include "core/rules/conditions.hpp"

#include <algorithm>
#include "core/placement/matching.hpp"
#include "core/placement/request.hpp"

namespace weir {

namespace {

/// A rented node is due so long before its job's last start.
constexpr std::chrono::minutes overflow_spare{1};

}  // namespace

bool rule_binds(const HardRule& rule, const JobSpec& job) {
  return pool_within(job.pool, rule.pool) && std::ranges::includes(job.labels, rule.labels);
}

bool rule_admits_labels(const HardRule& rule, const Labels& node) {
  return labels_pass(rule.nodes, node);
}

bool rule_admits_card(const HardRule& rule, CardKind kind, const std::string& model) {
  return kind == CardKind::nic || rule.models.empty() ||
         std::ranges::binary_search(rule.models, model);
}

const HardRule* rule_against(const Policy& policy, const JobSpec& job, const NodeSpec& node) {
  const auto found = std::ranges::find_if(policy.rules, [&](const HardRule& rule) {
    const auto has_card = [&](const CardAsk& ask) {
      return std::ranges::any_of(node.cards, [&](const CardSpec& card) {
        return card.kind == ask.kind && rule_admits_card(rule, card.kind, card.model);
      });
    };
    return rule_binds(rule, job) &&
           (!rule_admits_labels(rule, node.labels) ||
            (!rule.models.empty() && !std::ranges::all_of(asks_of(job.demand), has_card)));
  });
  return found != policy.rules.end() ? &*found : nullptr;
}

std::vector<Camp> camps_of(const Policy& policy, const JobSpec& job) {
  std::vector<Camp> camps;
  for (std::size_t index = 0; index < policy.rules.size(); ++index) {
    const HardRule& rule = policy.rules[index];
    if (rule.apart_from.empty()) {
      continue;
    }
    const bool bound = rule_binds(rule, job);
    if (bound || std::ranges::any_of(rule.apart_from, [&](const std::string& pool) {
          return pool_within(job.pool, pool);
        })) {
      camps.push_back({static_cast<std::uint16_t>(index), bound});
    }
  }
  return camps;
}

LeaseRole lease_role_of(const JobSpec& job) {
  if (job.kind != JobKind::batch) {
    return LeaseRole::owner;
  }
  return job.preemptible ? LeaseRole::borrower : LeaseRole::excluded;
}

std::optional<WallTime> last_start_of(const JobSpec& job) {
  return job.deadline ? std::optional{*job.deadline - job.duration.value_or(Duration{})}
                      : std::nullopt;
}

Duration overflow_lead(const Policy& policy) {
  Duration longest{};
  for (const OverflowGroup& group : policy.overflow) {
    longest = std::max(longest, group.startup);
  }
  return longest + overflow_spare;
}

Duration pause_for_rental(const Policy& policy, const JobSpec& job, WallTime now) {
  constexpr std::chrono::seconds least{5};
  if (policy.overflow.empty() || job.deadline <= now) {
    return Duration::max();
  }
  return std::max<Duration>(last_start_of(job).value() - overflow_spare - now, least);
}

Conditions conditions_of(const Policy& policy, const JobSpec& job, WallTime now) {
  Conditions conditions{.camps = camps_of(policy, job)};
  for (std::size_t index = 0; index < policy.rules.size(); ++index) {
    const HardRule& rule = policy.rules[index];
    if ((!rule.nodes.empty() || !rule.models.empty()) && rule_binds(rule, job)) {
      conditions.rules.push_back(static_cast<std::uint16_t>(index));
    }
  }
  if (!policy.leases.empty()) {
    conditions.role = lease_role_of(job);
  }
  conditions.shuns_rentals =
      !policy.overflow.empty() && job.kind != JobKind::daemon && !job.max_wait &&
      last_start_of(job).value_or(WallTime::max()) > now + overflow_lead(policy);
  return conditions;
}

}  // namespace weir
