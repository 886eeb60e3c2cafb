#include "codec/constraint_codec.hpp"

#include <fmt/format.h>

#include <charconv>

#include "codec/event_parts.hpp"
#include "codec/spelling.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// The enumerator that `text` names, whatever its letter case and its underscores.
template <typename Enum>
Enum enumerator_named(const std::string& text, Enum last, const Field& field) {
  std::string plain = lower_case(text);
  std::erase(plain, '_');
  std::vector<std::string_view> names;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    const auto value = static_cast<Enum>(index);
    if (lower_case(names.emplace_back(to_text(value))) == plain) {
      return value;
    }
  }
  field.refuse(fmt::format("{} is not one of {}", in_quotes(text), fmt::join(names, ", ")));
}

std::optional<TaintEffect> read_effect(const std::string& text, const Field& field) {
  return text.empty() ? std::nullopt
                      : std::optional{enumerator_named(text, TaintEffect::no_execute, field)};
}

Taint read_taint(const v1::Node::Taint& in, const Field& field) {
  return {.key = required_name(in.key(), field.member("key")),
          .value = optional_name(in.value(), field.member("value")),
          .effect =
              read_effect(in.effect(), field.member("effect")).value_or(TaintEffect::no_schedule)};
}

Toleration read_toleration(const v1::Submit::Toleration& in, const Field& field) {
  Toleration toleration{.key = optional_name(in.key(), field.member("key")),
                        .effect = read_effect(in.effect(), field.member("effect"))};
  if (in.has_value()) {
    toleration.value = optional_name(in.value(), field.member("value"));
  }
  return toleration;
}

bool is_whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

void check_values(const LabelExpression& expression, const Field& field) {
  const std::vector<std::string>& values = expression.values;
  const std::string_view test = to_text(expression.test);
  switch (expression.test) {
    case LabelOperator::in:
    case LabelOperator::not_in:
      if (values.empty()) {
        field.refuse(fmt::format(
            "{} needs at least one value; for any value, use Exists or DoesNotExist", test));
      }
      break;
    case LabelOperator::exists:
    case LabelOperator::does_not_exist:
      if (!values.empty()) {
        field.refuse(fmt::format("{} takes no values", test));
      }
      break;
    case LabelOperator::gt:
    case LabelOperator::lt:
      if (values.size() != 1) {
        field.refuse(fmt::format("{} takes one whole number, not {} values", test, values.size()));
      }
      if (!is_whole_number(values.front())) {
        field.refuse(fmt::format("{} takes a whole number that fits in 64 bits, not {}", test,
                                 in_quotes(values.front())));
      }
      break;
  }
}

LabelExpression read_expression(const v1::Submit::Match& in, const Field& field) {
  LabelExpression expression{.key = required_name(in.key(), field.member("key"))};
  if (!in.operator_().empty()) {
    expression.test = enumerator_named(in.operator_(), LabelOperator::lt, field.member("operator"));
  }
  expression.values =
      as_set(read_list(in.values(), limits::entries_per_list, field, "values", optional_name));
  check_values(expression, field.member("values"));
  return expression;
}

template <typename Message>
std::vector<LabelExpression> read_match(const Message& in, const Field& field) {
  return as_set(read_list(in.match(), limits::entries_per_list, field, "match", read_expression));
}

std::vector<LabelExpression> read_term(const v1::Submit::Term& in, const Field& field) {
  if (in.match().empty()) {
    field.member("match").refuse("needs at least one test");
  }
  return read_match(in, field);
}

Affinity read_affinity(const v1::Submit::Affinity& in, const Field& field) {
  if (in.job().empty() && in.labels().empty()) {
    field.refuse("needs a 'job' or 'labels', to say whose tasks are meant");
  }
  return {.job = optional_name(in.job(), field.member("job")),
          .labels = read_labels(in.labels(), field.member("labels")),
          .over = optional_name(in.over(), field.member("over")),
          .match = read_match(in, field)};
}

Spread read_spread(const v1::Submit::Spread& in, const Field& field) {
  if (in.over().empty()) {
    field.member("over").refuse(
        "a node label is required, such as zone; for single nodes, use 'max_per_node'");
  }
  Spread spread{.over = required_name(in.over(), field.member("over"))};
  if (in.has_max_skew()) {
    spread.max_skew =
        checked_integer(in.max_skew(), 1, limits::tasks_per_job, field.member("max_skew"));
  }
  if (in.has_among()) {
    spread.among = read_affinity(in.among(), field.member("among"));
    if (!spread.among->over.empty()) {
      field.member("among").refuse("takes no 'over'; that of the spread holds");
    }
  } else if (in.min_domains() != 0 || in.any_labels() || in.any_taints()) {
    field.refuse("'min_domains', 'any_labels' and 'any_taints' need 'among'");
  }
  spread.min_domains =
      checked_integer(in.min_domains(), 0, limits::tasks_per_job, field.member("min_domains"));
  spread.any_labels = in.any_labels();
  spread.any_taints = in.any_taints();
  return spread;
}

Wish read_wish(const v1::Submit::Wish& in, const Field& field) {
  const std::array kinds{!in.match().empty(), in.has_affinity(), in.has_anti_affinity(),
                         in.has_spread()};
  if (std::ranges::count(kinds, true) != 1) {
    field.refuse("needs exactly one of 'match', 'affinity', 'anti_affinity' and 'spread'");
  }
  Wish wish{.match = read_match(in, field)};
  if (in.has_weight()) {
    wish.weight = checked_integer(in.weight(), 1, limits::wish_weight, field.member("weight"));
  }
  if (in.has_affinity()) {
    wish.affinity = read_affinity(in.affinity(), field.member("affinity"));
  } else if (in.has_anti_affinity()) {
    wish.anti_affinity = read_affinity(in.anti_affinity(), field.member("anti_affinity"));
  } else if (in.has_spread()) {
    wish.spread = read_spread(in.spread(), field.member("spread"));
  }
  return wish;
}

Topology read_topology(const v1::Submit::Topology& in, const Field& field) {
  if (in.label().empty()) {
    field.member("label").refuse("a node label is required, such as rack");
  }
  return {required_name(in.label(), field.member("label")), in.required()};
}

template <typename Message>
void write_match(const std::vector<LabelExpression>& tests, Message& out) {
  for (const LabelExpression& expression : tests) {
    v1::Submit::Match& added = *out.add_match();
    added.set_key(expression.key);
    added.set_operator_(std::string{to_text(expression.test)});
    added.mutable_values()->Assign(expression.values.begin(), expression.values.end());
  }
}

void write_affinity(const Affinity& affinity, v1::Submit::Affinity& out) {
  out.set_job(affinity.job);
  out.mutable_labels()->insert(affinity.labels.begin(), affinity.labels.end());
  out.set_over(affinity.over);
  write_match(affinity.match, out);
}

void write_spread(const Spread& spread, v1::Submit::Spread& out) {
  out.set_over(spread.over);
  out.set_max_skew(spread.max_skew);
  if (spread.among) {
    write_affinity(*spread.among, *out.mutable_among());
  }
  out.set_min_domains(spread.min_domains);
  out.set_any_labels(spread.any_labels);
  out.set_any_taints(spread.any_taints);
}

void write_wish(const Wish& wish, v1::Submit::Wish& out) {
  out.set_weight(wish.weight);
  write_match(wish.match, out);
  if (wish.affinity) {
    write_affinity(*wish.affinity, *out.mutable_affinity());
  } else if (wish.anti_affinity) {
    write_affinity(*wish.anti_affinity, *out.mutable_anti_affinity());
  } else if (wish.spread) {
    write_spread(*wish.spread, *out.mutable_spread());
  }
}

void write_layout(const Layout& layout, v1::Submit& out) {
  for (const Affinity& affinity : layout.affinity) {
    write_affinity(affinity, *out.add_affinity());
  }
  for (const Affinity& affinity : layout.anti_affinity) {
    write_affinity(affinity, *out.add_anti_affinity());
  }
  for (const Spread& spread : layout.spread) {
    write_spread(spread, *out.add_spread());
  }
  for (const Wish& wish : layout.prefer) {
    write_wish(wish, *out.add_prefer());
  }
  out.set_max_per_node(layout.max_per_node);
  if (layout.topology) {
    out.mutable_topology()->set_label(layout.topology->label);
    out.mutable_topology()->set_required(layout.topology->required);
  }
}

}  // namespace

std::vector<Taint> read_taints(const v1::Node& in, const Field& field) {
  return as_set(read_list(in.taints(), limits::entries_per_list, field, "taints", read_taint));
}

void read_constraints(const v1::Submit& in, const Field& field, Demand& demand) {
  constexpr std::size_t most = limits::entries_per_list;
  demand.match = read_match(in, field);
  demand.any_of = as_set(read_list(in.any_of(), most, field, "any_of", read_term));
  demand.tolerations =
      as_set(read_list(in.tolerations(), most, field, "tolerations", read_toleration));
  const Field tags = field.member("card_tags");
  for (const auto& [kind, tag] : sorted(in.card_tags())) {
    demand.card_tags[static_cast<CardKind>(chosen(kind, card_kind_names, tags))] =
        required_name(tag, tags.member(kind));
  }
}

Layout read_layout(const v1::Submit& in, const Field& field) {
  constexpr std::size_t most = limits::layout_rules;
  Layout layout{
      .affinity = read_list(in.affinity(), most, field, "affinity", read_affinity),
      .anti_affinity = read_list(in.anti_affinity(), most, field, "anti_affinity", read_affinity),
      .spread = read_list(in.spread(), most, field, "spread", read_spread),
      .max_per_node = checked_integer(in.max_per_node(), 0, limits::tasks_per_job,
                                      field.member("max_per_node")),
      .prefer = read_list(in.prefer(), most, field, "prefer", read_wish)};
  const auto label_of = [](const Spread& spread) { return std::string_view{spread.over}; };
  if (const auto index = find_repeat(layout.spread, label_of)) {
    refuse_repeat(layout.spread[*index].over, field.item("spread", *index).member("over"));
  }
  if (in.has_topology()) {
    layout.topology = read_topology(in.topology(), field.member("topology"));
  }
  return layout;
}

void write_taints(const std::vector<Taint>& taints, v1::Node& out) {
  for (const Taint& taint : taints) {
    v1::Node::Taint& added = *out.add_taints();
    added.set_key(taint.key);
    added.set_value(taint.value);
    added.set_effect(std::string{to_text(taint.effect)});
  }
}

void write_constraints(const JobSpec& job, v1::Submit& out) {
  write_match(job.demand.match, out);
  for (const auto& tests : job.demand.any_of) {
    write_match(tests, *out.add_any_of());
  }
  for (const auto& [kind, tag] : job.demand.card_tags) {
    (*out.mutable_card_tags())[std::string{to_text(kind)}] = tag;
  }
  for (const Toleration& toleration : job.demand.tolerations) {
    v1::Submit::Toleration& added = *out.add_tolerations();
    added.set_key(toleration.key);
    if (toleration.value) {
      added.set_value(*toleration.value);
    }
    if (toleration.effect) {
      added.set_effect(std::string{to_text(*toleration.effect)});
    }
  }
  write_layout(job.layout, out);
}

}  // namespace weir
