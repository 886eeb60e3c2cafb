#include "codec/rule_settings.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <optional>
#include "codec/policy_values.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// A misspelt pool would leave the real one with no rule.
std::string parse_rule_pool(const std::string& text, const std::vector<PoolSpec>& pools) {
  std::string path = pool_path(required_name(text, {}), {});
  if (!pools.empty() && std::ranges::none_of(pools, [&](const PoolSpec& pool) {
        return pool_within(pool.path, path);
      })) {
    Field{}.refuse(fmt::format("there is no pool {} among 'pools'", path));
  }
  return path;
}

HardRule read_rule(const ConfigEntry& item, ConfigWalk& walk, const std::vector<PoolSpec>& pools) {
  static constexpr auto grains = std::to_array<std::string_view>({"node", "card"});
  HardRule rule;
  std::string grain;
  const auto tests = [&](LabelOperator test) {
    return [&, test](const ConfigEntry& map) {
      check_entries(map.value.size(), limits::entries_per_list, {});
      for (const ConfigEntry& entry : walk.entries_of(map, ":/")) {
        walk.attempt(entry, [&] { rule.nodes.push_back({entry.name, test, names_in(entry)}); });
      }
    };
  };
  const auto read_rivals = [&](const ConfigEntry& entry) {
    for (const std::string& path : names_in(entry)) {
      rule.apart_from.push_back(parse_rule_pool(path, pools));
    }
  };
  const std::size_t faults = walk.faults();
  walk.read_keys(
      item, {key_for("name", rule.name, any_name(), true),
             {"pool",
              [&](const ConfigEntry& entry) {
                rule.pool = parse_rule_pool(single_value(entry.value), pools);
              }},
             {"labels", [&](const ConfigEntry& entry) { rule.labels = labels_in(entry, walk); }},
             {"require", tests(LabelOperator::in)},
             {"forbid", tests(LabelOperator::not_in)},
             {"models", [&](const ConfigEntry& entry) { rule.models = names_in(entry); }},
             {"apart_from", read_rivals},
             key_for("apart_on", grain, one_of(grains))});
  std::ranges::sort(rule.nodes);
  rule.apart_on_cards = grain == "card";
  if (walk.faults() != faults) {
    return rule;
  }
  const auto inside = std::ranges::find_if(rule.apart_from, [&](const std::string& pool) {
    return rule.labels.empty() && pool_within(pool, rule.pool);
  });
  if (inside != rule.apart_from.end()) {
    walk.note(item.line, item.key,
              fmt::format("the rule contradicts itself: {} lies within its own pool, {}", *inside,
                          rule.pool));
  } else if (rule.apart_from.empty() && !grain.empty()) {
    walk.note(item.line, item.key, "'apart_on' needs 'apart_from'");
  } else if (rule.nodes.empty() && rule.models.empty() && rule.apart_from.empty()) {
    walk.note(item.line, item.key,
              "the rule asks nothing; give 'require', 'forbid', 'models' or 'apart_from'");
  }
  return rule;
}

/// What is left of one label's values, or of the models, as rules are added.
struct Permitted {
  std::optional<std::set<std::string>> only;
  std::set<std::string> not_these;
  std::vector<std::string> rules;

  /// Returns whether anything is left.
  bool narrow(const std::string& rule, const std::vector<std::string>& values, bool forbidden) {
    if (rules.empty() || rules.back() != in_quotes(rule)) {
      rules.push_back(in_quotes(rule));
    }
    if (forbidden) {
      not_these.insert(values.begin(), values.end());
    } else if (only) {
      std::erase_if(*only, [&](const std::string& value) {
        return !std::ranges::binary_search(values, value);
      });
    } else {
      only.emplace(values.begin(), values.end());
    }
    return !only || !std::ranges::includes(not_these, *only);
  }

  [[nodiscard]] std::string clash(std::string_view what) const {
    return rules.size() == 1
               ? fmt::format("rule {} contradicts itself: it permits no {}", rules.front(), what)
               : fmt::format(
                     "rules {} contradict each other: they bind the same jobs, and together permit "
                     "no {}",
                     fmt::join(rules, " and "), what);
  }
};

/// Among the rules that bind every job which this one binds. Empty for none.
std::string contradiction_for(const HardRule& subject, const std::vector<HardRule>& rules) {
  std::map<std::string, Permitted> labels;
  Permitted models;
  for (const HardRule& rule : rules) {
    if (!pool_within(subject.pool, rule.pool) ||
        !std::ranges::includes(subject.labels, rule.labels)) {
      continue;
    }
    for (const LabelExpression& test : rule.nodes) {
      if (!labels[test.key].narrow(rule.name, test.values, test.test == LabelOperator::not_in)) {
        return labels[test.key].clash("value of the label " + test.key);
      }
    }
    if (!rule.models.empty() && !models.narrow(rule.name, rule.models, false)) {
      return models.clash("model");
    }
  }
  return {};
}

}  // namespace

std::vector<HardRule> read_rules(const ConfigEntry& list, ConfigWalk& walk,
                                 const std::vector<PoolSpec>& pools) {
  std::vector<ConfigEntry> items;
  const std::size_t faults = walk.faults();
  std::vector<HardRule> rules;
  each_named(list, walk, limits::rules, "rule", [&](const ConfigEntry& item) {
    items.push_back(item);
    rules.push_back(read_rule(item, walk, pools));
  });
  const bool sound = walk.faults() == faults;
  std::set<std::string> said;
  for (std::size_t index = rules.size(); sound && index-- > 0;) {
    if (const std::string clash = contradiction_for(rules[index], rules);
        !clash.empty() && said.insert(clash).second) {
      walk.note(items[index].line, items[index].key, clash);
    }
  }
  return rules;
}

}  // namespace weir
