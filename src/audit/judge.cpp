#include "audit/judge.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace weir::audit {
namespace {

bool is_under(const std::string& pool, const std::string& top) {
  return top == "/" || (pool + '/').starts_with(top + '/');
}

bool permits(const HardRule& rule, const std::string& model) {
  return rule.models.empty() || std::ranges::count(rule.models, model) > 0;
}

bool keeps_from(const HardRule& rule, const JobSpec& bound, const JobSpec& rival) {
  return std::ranges::any_of(rule.apart_from,
                             [&](const std::string& pool) { return is_under(rival.pool, pool); }) &&
         binds(rule, bound) && !binds(rule, rival);
}

std::string fault_of_labels(const HardRule& rule, const Labels& labels) {
  for (const LabelExpression& test : rule.nodes) {
    const auto label = labels.find(test.key);
    const bool listed = label != labels.end() && std::ranges::count(test.values, label->second) > 0;
    if (listed != (test.test == LabelOperator::in)) {
      return label == labels.end()
                 ? fmt::format("the node has no label {}", test.key)
                 : fmt::format("the node is labelled {}={}", test.key, label->second);
    }
  }
  return {};
}

}  // namespace

bool binds(const HardRule& rule, const JobSpec& job) {
  return is_under(job.pool, rule.pool) && std::ranges::all_of(rule.labels, [&](const auto& label) {
           const auto own = job.labels.find(label.first);
           return own != job.labels.end() && own->second == label.second;
         });
}

std::string fault_of_place(const HardRule& rule, const Tenant& tenant, const NodeSpec& node) {
  if (!binds(rule, tenant.job)) {
    return {};
  }
  for (const CardSpec& card : node.cards) {
    if (card.kind != CardKind::nic && !permits(rule, card.model) &&
        std::ranges::count(tenant.place.cards, card.name, &CardGrant::name) > 0) {
      return fmt::format("card {} is of model '{}'", card.name, card.model);
    }
  }
  return fault_of_labels(rule, node.labels);
}

std::string fault_of_company(const HardRule& rule, const Tenant& tenant, const Tenant& other) {
  if (!keeps_from(rule, tenant.job, other.job) && !keeps_from(rule, other.job, tenant.job)) {
    return {};
  }
  const std::string whom = fmt::format("{} of pool {}", to_text(other.job.key),
                                       other.job.pool.empty() ? "/" : other.job.pool);
  if (!rule.apart_on_cards) {
    return "it shares the node with " + whom;
  }
  for (const CardGrant& card : tenant.place.cards) {
    if (std::ranges::count(other.place.cards, card.name, &CardGrant::name) > 0) {
      return fmt::format("it shares card {} with {}", card.name, whom);
    }
  }
  return {};
}

std::string fault_of_request(const HardRule& rule, const JobSpec& job, const NodeTemplate& wanted) {
  if (!binds(rule, job)) {
    return {};
  }
  const Resources& asked = job.demand.resources;
  if ((asked.gpu_memory || asked.accelerators != Resources{}.accelerators) &&
      !permits(rule, wanted.model)) {
    return fmt::format("the node's cards are of model '{}'", wanted.model);
  }
  return fault_of_labels(rule, wanted.labels);
}

}  // namespace weir::audit
