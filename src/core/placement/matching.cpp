#include "core/placement/matching.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "core/placement/request.hpp"

namespace weir {
namespace {

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

bool passes(const LabelExpression& expression, const std::string* value) {
  const auto is_listed = [&] {
    return value != nullptr && std::ranges::binary_search(expression.values, *value);
  };
  switch (expression.test) {
    case LabelOperator::in:
      return is_listed();
    case LabelOperator::not_in:
      return !is_listed();
    case LabelOperator::exists:
      return value != nullptr;
    case LabelOperator::does_not_exist:
      return value == nullptr;
    case LabelOperator::gt:
    case LabelOperator::lt:
      break;
  }
  const auto number = value != nullptr ? whole_number(*value) : std::nullopt;
  const auto bound = whole_number(expression.values.at(0));
  return number && bound &&
         (expression.test == LabelOperator::gt ? *number > *bound : *number < *bound);
}

/// How many times `wanted` goes into `total`, and at most `most`.
std::int64_t portions(std::int64_t total, std::int64_t wanted, std::int64_t most) {
  return wanted > 0 ? std::min(most, total / wanted) : most;
}

}  // namespace

bool suits(const Demand& demand, const CardAsk& ask, const CardSpec& card) {
  return card.kind == ask.kind && ask.admits(card.tags) &&
         (!ask.by_model || std::ranges::binary_search(demand.models, card.model));
}

bool labels_pass(std::span<const LabelExpression> tests, const Labels& labels) {
  return std::ranges::all_of(
      tests, [&](const LabelExpression& test) { return passes(test, lookup(labels, test.key)); });
}

bool labels_match(const Demand& demand, const Labels& labels) {
  return (demand.selector.empty() || std::ranges::includes(labels, demand.selector)) &&
         labels_pass(demand.match, labels) &&
         (demand.any_of.empty() || std::ranges::any_of(demand.any_of, [&](const auto& tests) {
            return labels_pass(tests, labels);
          }));
}

const Taint* untolerated(const Demand& demand, std::span<const Taint> taints, TaintEffect effect) {
  const auto found = std::ranges::find_if(taints, [&](const Taint& taint) {
    return taint.effect == effect &&
           std::ranges::none_of(demand.tolerations, [&](const Toleration& toleration) {
             return (toleration.key.empty() || toleration.key == taint.key) &&
                    toleration.value.value_or(taint.value) == taint.value &&
                    toleration.effect.value_or(effect) == effect;
           });
  });
  return found != taints.end() ? &*found : nullptr;
}

const Taint* barring_taint(const Demand& demand, std::span<const Taint> taints) {
  const Taint* taint = untolerated(demand, taints, TaintEffect::no_schedule);
  return taint != nullptr ? taint : untolerated(demand, taints, TaintEffect::no_execute);
}

bool is_of_kind(const Demand& demand, const NodeSpec& node) {
  const auto has_card = [&](const CardAsk& ask) {
    return std::ranges::any_of(node.cards,
                               [&](const CardSpec& card) { return suits(demand, ask, card); });
  };
  const auto has_named = [&](const auto& named) {
    return node.resources.named.contains(named.first);
  };
  return labels_match(demand, node.labels) && std::ranges::all_of(asks_of(demand), has_card) &&
         std::ranges::all_of(demand.resources.host.named, has_named);
}

std::int64_t most_tasks_on(const Demand& demand, const NodeSpec& node) {
  if (!is_of_kind(demand, node) || barring_taint(demand, node.taints) != nullptr) {
    return 0;
  }
  const HostResources& host = demand.resources.host;
  std::int64_t most = portions(node.resources.cpu.count, host.cpu.count, limits::tasks_per_job);
  most = portions(node.resources.memory.count, host.memory.count, most);
  for (const auto& [name, amount] : host.named) {
    most = portions(node.resources.named.at(name).count, amount.count, most);
  }
  for (const CardAsk& ask : asks_of(demand)) {
    std::int64_t slots = 0;
    for (const CardSpec& card : node.cards) {
      if (suits(demand, ask, card)) {
        slots += portions(card.queues, ask.queues,
                          portions(card.memory.count, ask.memory.count,
                                   portions(whole_card.count, ask.share.count, most)));
      }
    }
    most = portions(slots, static_cast<std::int64_t>(ask.count), most);
  }
  return most;
}

std::string to_text(const LabelExpression& expression) {
  const std::string test = fmt::format("{} {}", expression.key, to_text(expression.test));
  return expression.values.empty()
             ? test
             : fmt::format("{} ({:.200})", test,
                           fmt::to_string(fmt::join(expression.values, ", ")));
}

std::string to_text(const Taint& taint) {
  return fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value,
                     to_text(taint.effect));
}

}  // namespace weir
