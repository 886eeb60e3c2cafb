#include "core/model/dump.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

template <typename Range, typename Show>
std::string list(const Range& items, Show show) {
  std::string text = "[";
  for (const auto& item : items) {
    text += (text.size() > 1 ? " " : "") + show(item);
  }
  return text + "]";
}

std::string names(const std::vector<std::string>& items) {
  return list(items, [](const std::string& item) { return dump(item); });
}

std::string labels(const Labels& items) {
  return list(items,
              [](const auto& label) { return dump(label.first) + "=" + dump(label.second); });
}

std::string maybe(const std::optional<Duration>& duration) {
  return duration ? fmt::format("{}us", duration->count()) : "none";
}

/// Nothing for a field that is not in use.
std::string where(bool used, std::string_view name, const std::string& value) {
  return used ? fmt::format(" {}={}", name, value) : "";
}

template <typename Range, typename Show>
std::string if_any(std::string_view name, const Range& items, Show show) {
  return where(!items.empty(), name, list(items, show));
}

std::string constraints_text(const Demand& demand, const Layout& layout) {
  const auto expression = [](const LabelExpression& rule) {
    return fmt::format("({} {} {})", dump(rule.key), to_text(rule.test), names(rule.values));
  };
  const auto toleration = [](const Toleration& rule) {
    return fmt::format("({} {} {})", dump(rule.key), rule.value ? dump(*rule.value) : "any",
                       rule.effect ? to_text(*rule.effect) : "any");
  };
  const auto affinity = [&](const Affinity& rule) {
    return fmt::format("({} {} {}{})", dump(rule.job), labels(rule.labels), dump(rule.over),
                       if_any("match", rule.match, expression));
  };
  const auto spread = [&](const Spread& rule) {
    return fmt::format("({} {}{})", dump(rule.over), rule.max_skew,
                       rule.among ? fmt::format(" among={} {} {} {}", affinity(*rule.among),
                                                rule.min_domains, rule.any_labels, rule.any_taints)
                                  : "");
  };
  const auto term = [&](const auto& tests) { return list(tests, expression); };
  const auto tag = [](const auto& entry) {
    return fmt::format("{}={}", to_text(entry.first), dump(entry.second));
  };
  const auto wish = [&](const Wish& rule) {
    return fmt::format("({} {})", rule.weight,
                       rule.affinity        ? "with " + affinity(*rule.affinity)
                       : rule.anti_affinity ? "without " + affinity(*rule.anti_affinity)
                       : rule.spread        ? spread(*rule.spread)
                                            : term(rule.match));
  };
  const Topology topology = layout.topology.value_or(Topology{});
  return if_any("match", demand.match, expression) +
         if_any("tolerations", demand.tolerations, toleration) +
         where(demand.same_numa, "same_numa", "true") + if_any("any_of", demand.any_of, term) +
         if_any("card_tags", demand.card_tags, tag) + if_any("prefer", layout.prefer, wish) +
         if_any("affinity", layout.affinity, affinity) +
         if_any("anti_affinity", layout.anti_affinity, affinity) +
         if_any("spread", layout.spread, spread) +
         where(layout.max_per_node > 0, "max_per_node", fmt::to_string(layout.max_per_node)) +
         where(layout.topology.has_value(), topology.required ? "requires" : "prefers",
               dump(topology.label));
}

std::string course_text(const JobSpec& job) {
  const UpgradePlan& plan = job.upgrade;
  const Scaling scale = job.scale.value_or(Scaling{});
  const Adoption adopt = job.adopt.value_or(Adoption{});
  return where(!job.labels.empty(), "labels", labels(job.labels)) +
         where(!job.cluster.empty(), "cluster", dump(job.cluster)) +
         where(job.supervised, "supervised", "true") + where(!job.preempts, "preempts", "false") +
         where(job.adopt.has_value(), adopt.foreign ? "foreign" : "adopt",
               dump(adopt.node) + names(adopt.cards)) +
         where(job.retries > 0, "retries", fmt::to_string(job.retries)) +
         if_any("after", job.after, [](const JobKey& parent) { return dump(parent); }) +
         where(job.scale.has_value(), "scale",
               fmt::format("({} {} {})", scale.per_task, scale.least, scale.most)) +
         where(plan != UpgradePlan{}, "upgrade",
               fmt::format("({} {} {} {})", plan.batch, maybe(plan.min_ready), plan.max_failures,
                           plan.auto_rollback));
}

}  // namespace

std::string dump(const std::string& text) {
  return fmt::format("{:?}", text);
}

std::string dump(EngineTime time) {
  return maybe(time.time_since_epoch());
}

std::string dump(const HostResources& resources) {
  return fmt::format("(cpu={}m memory={} named={})", resources.cpu.count, resources.memory.count,
                     list(resources.named, [](const auto& entry) {
                       return fmt::format("{}={}m", dump(entry.first), entry.second.count);
                     }));
}

std::string dump(const NodeSpec& node) {
  const auto link_text = [](const LinkSpec& link) {
    return fmt::format("{}={}", dump(link.name), link.rate.count);
  };
  const auto card_text = [](const CardSpec& card) {
    return fmt::format("({} {} model={} uuid={} memory={} queues={} path={}{})", dump(card.name),
                       to_text(card.kind), dump(card.model), dump(card.uuid), card.memory.count,
                       card.queues, names(card.path),
                       where(card.numa.has_value(), "numa", fmt::to_string(card.numa.value_or(0))) +
                           where(!card.tags.empty(), "tags", names(card.tags)));
  };
  const auto taint_text = [](const Taint& taint) {
    return fmt::format("({} {} {})", dump(taint.key), dump(taint.value), to_text(taint.effect));
  };
  return fmt::format("{} cluster={} labels={} resources={} links={} cards={}{}", dump(node.name),
                     dump(node.cluster), labels(node.labels), dump(node.resources),
                     list(node.links, link_text), list(node.cards, card_text),
                     if_any("taints", node.taints, taint_text) +
                         where(node.describes != Describes::all, "describes",
                               fmt::to_string(static_cast<int>(node.describes))));
}

std::string dump(const JobKey& key) {
  return dump(key.name) + "/" + dump(key.run);
}

std::string dump(const JobSpec& job) {
  const Demand& demand = job.demand;
  const Resources& resources = demand.resources;
  return fmt::format(
      "{} kind={} pool={} priority={} tasks={} min_tasks={} host={} accelerators={} gpu_memory={} "
      "queues={} bandwidth={} models={} selector={} max_delay={} max_loss={} preemptible={} "
      "migratable={} max_wait={} duration={} deadline={} spec={} class={} burst_room={}{}{}",
      dump(job.key), static_cast<int>(job.kind), dump(job.pool), job.priority, job.tasks,
      job.min_tasks, dump(resources.host),
      list(resources.accelerators, [](Milli amount) { return fmt::format("{}m", amount.count); }),
      resources.gpu_memory.count, resources.queues, resources.bandwidth.count, names(demand.models),
      labels(demand.selector), maybe(demand.max_delay),
      demand.max_loss ? fmt::to_string(*demand.max_loss) : "none", job.preemptible, job.migratable,
      maybe(job.max_wait), maybe(job.duration),
      job.deadline ? maybe(job.deadline->time_since_epoch()) : "none", dump(job.spec),
      dump(job.service_class), demand.burst_room.count, constraints_text(demand, job.layout),
      course_text(job));
}

std::string dump(AttemptId attempt) {
  return fmt::format("task={} attempt={} leg={}", attempt.task, attempt.attempt, attempt.leg);
}

std::string dump(const Placement& placement) {
  const auto card_text = [](const CardGrant& card) {
    return fmt::format("({} uuid={} share={} memory={} queues={})", dump(card.name),
                       dump(card.uuid), card.share.count, card.memory.count, card.queues);
  };
  const auto path_text = [](const Path& path) {
    return list(path,
                [](const LinkName& link) { return dump(link.name) + (link.shared ? "*" : ""); });
  };
  return fmt::format("node={} cards={} paths={}", dump(placement.node),
                     list(placement.cards, card_text), list(placement.paths, path_text));
}

std::string dump(const Hold& hold) {
  const auto occupant = [](const Occupant& one) {
    return fmt::format("({} {})", dump(one.job), dump(one.attempt));
  };
  return fmt::format(
      "kind={} places={} awaited={} start={} review={} {}", static_cast<int>(hold.kind),
      list(hold.places, [](const Placement& place) { return dump(place); }),
      list(hold.awaited, occupant), dump(hold.start), dump(hold.review), dump(hold.message));
}

std::string dump(const Loan& loan) {
  const auto amount = [](const auto& entry) {
    return fmt::format("{}={}", dump(entry.first), entry.second);
  };
  const Reclaim reclaim = loan.reclaim.value_or(Reclaim{});
  return fmt::format(
      "{} {} size={} kept={} on_cards={} until={}{}", dump(loan.lease), to_text(loan.state),
      list(loan.size, amount), list(loan.kept, amount),
      list(loan.kept_on_cards, [](Milli share) { return fmt::to_string(share.count); }),
      loan.until ? maybe(loan.until->time_since_epoch()) : "none",
      where(loan.reclaim.has_value(), reclaim.thinned ? "thinned_since" : "reclaiming_since",
            dump(reclaim.since)));
}

std::string dump(const Rental& rental) {
  return fmt::format("{} of {} {} node={} since={} until={} price={}", dump(rental.request),
                     dump(rental.group), to_text(rental.phase), dump(rental.node),
                     maybe(rental.since.time_since_epoch()), maybe(rental.until.time_since_epoch()),
                     rental.price);
}

std::string dump(const Upgrade& upgrade) {
  return fmt::format("phase={} rollback={} batch={} failures={} {}",
                     static_cast<int>(upgrade.phase), upgrade.rollback,
                     fmt::join(upgrade.batch, ","), upgrade.failures, dump(upgrade.error));
}

}  // namespace weir
