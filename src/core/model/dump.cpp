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
    return fmt::format("({} {} model={} uuid={} memory={} queues={} path={})", dump(card.name),
                       to_text(card.kind), dump(card.model), dump(card.uuid), card.memory.count,
                       card.queues, names(card.path));
  };
  return fmt::format("{} cluster={} labels={} resources={} links={} cards={}", dump(node.name),
                     dump(node.cluster), labels(node.labels), dump(node.resources),
                     list(node.links, link_text), list(node.cards, card_text));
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
      "migratable={} max_wait={} duration={} deadline={} spec={} class={} burst_room={}",
      dump(job.key), static_cast<int>(job.kind), dump(job.pool), job.priority, job.tasks,
      job.min_tasks, dump(resources.host),
      list(resources.accelerators, [](Milli amount) { return fmt::format("{}m", amount.count); }),
      resources.gpu_memory.count, resources.queues, resources.bandwidth.count, names(demand.models),
      labels(demand.selector), maybe(demand.max_delay),
      demand.max_loss ? fmt::to_string(*demand.max_loss) : "none", job.preemptible, job.migratable,
      maybe(job.max_wait), maybe(job.duration),
      job.deadline ? maybe(job.deadline->time_since_epoch()) : "none", dump(job.spec),
      dump(job.service_class), demand.burst_room.count);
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

}  // namespace weir
