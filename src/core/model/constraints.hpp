// What a job may say about where its tasks go, beyond the resources that they take.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/fields.hpp"

namespace weir {

using Labels = std::map<std::string, std::string>;

enum class LabelOperator : std::uint8_t { in, not_in, exists, does_not_exist, gt, lt };

/// As Kubernetes spells them: "In", "DoesNotExist".
std::string_view to_text(LabelOperator test);

/// A test of one of a node's labels. A node without the label passes `not_in`.
struct LabelExpression {
  std::string key;
  LabelOperator test = LabelOperator::in;
  /// Sorted and unique. One whole number for `gt` and `lt`; none for the tests of existence.
  std::vector<std::string> values;

  auto operator<=>(const LabelExpression&) const = default;

  WEIR_FIELDS(key, test, values)
};

enum class TaintEffect : std::uint8_t { no_schedule, prefer_no_schedule, no_execute };

/// As Kubernetes spells them: "NoSchedule".
std::string_view to_text(TaintEffect effect);

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::no_schedule;

  auto operator<=>(const Taint&) const = default;

  WEIR_FIELDS(key, value, effect)
};

/// What it leaves out matches anything.
struct Toleration {
  std::string key;
  std::optional<std::string> value;
  std::optional<TaintEffect> effect;

  auto operator<=>(const Toleration&) const = default;

  WEIR_FIELDS(key, value, effect)
};

/// The tasks of the jobs that have this name and these labels. At least one of the two is given.
struct Affinity {
  std::string job;
  Labels labels;
  std::string over;  // The node label whose values are the domains; empty for single nodes.
  std::vector<LabelExpression> match;  // Further tests of the jobs' labels. Sorted and unique.

  bool operator==(const Affinity&) const = default;

  WEIR_FIELDS(job, labels, over, match)
};

/// No value of the node label gets more than `max_skew` tasks above the value with the fewest.
struct Spread {
  std::string over;
  std::int32_t max_skew = 1;  // At least 1.
  /// Where set, whose tasks count in place of the job's own; its `over` is empty. A node then
  /// counts by its labels and its taints alone, whatever its size and its state.
  std::optional<Affinity> among;
  // These go with `among`.
  std::int32_t min_domains = 0;  // While there are fewer values, the fewest tasks are taken as 0.
  bool any_labels = false;       // Nodes count that the job's label tests rule out.
  bool any_taints = false;       // Nodes count whose taints it does not tolerate.

  bool operator==(const Spread&) const = default;

  WEIR_FIELDS(over, max_skew, among, min_domains, any_labels, any_taints)
};

/// All tasks on nodes with one value of the label.
struct Topology {
  std::string label;
  bool required = false;

  bool operator==(const Topology&) const = default;

  WEIR_FIELDS(label, required)
};

/// A rule that a task keeps where it can. It has one of the four kinds.
struct Wish {
  std::int32_t weight = 1;  // 1 to 100.
  std::vector<LabelExpression> match;
  std::optional<Affinity> affinity;
  std::optional<Affinity> anti_affinity;
  std::optional<Spread> spread;

  bool operator==(const Wish&) const = default;

  WEIR_FIELDS(weight, match, affinity, anti_affinity, spread)
};

/// The constraints that depend on where other tasks are, and the wishes. Neither is cached, so they
/// are no part of a Demand.
struct Layout {
  std::vector<Affinity> affinity;
  std::vector<Affinity> anti_affinity;
  std::vector<Spread> spread;
  std::int32_t max_per_node = 0;  // 0 for no limit.
  std::optional<Topology> topology;
  std::vector<Wish> prefer;

  bool operator==(const Layout&) const = default;

  WEIR_FIELDS(affinity, anti_affinity, spread, max_per_node, topology, prefer)
};

}  // namespace weir
