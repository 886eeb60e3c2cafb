#include "kubernetes/translator.hpp"

#include <fmt/format.h>

#include "core/model/limits.hpp"
#include "kubernetes/constraints.hpp"

namespace weir::kubernetes {
namespace {

constexpr std::size_t most_remembered = 4096;

}  // namespace

void Translator::begin_pass(bool namespaces_changed) {
  with_claims_.clear();
  for (auto* remembered : {&whole_, &bare_}) {
    if (namespaces_changed || remembered->size() > most_remembered) {
      remembered->clear();
    }
  }
}

const Translation& Translator::of(const Pod& pod) {
  const bool plain = pod.volume_claims.empty() && pod.device_claims.empty();
  const auto [entry, added] =
      plain ? whole_.try_emplace(pod.likeness) : with_claims_.try_emplace(pod.uid);
  if (added) {
    entry->second = translate(pod, store_, cluster_);
  }
  return entry->second;
}

const Translation& Translator::bare(const Pod& pod) {
  const auto [entry, added] = bare_.try_emplace(pod.likeness);
  if (added) {
    entry->second = translate_barely(pod, store_, cluster_);
  }
  return entry->second;
}

Event Translator::submit(const std::vector<const Pod*>& pods, JobKey key) {
  const Pod& first = *pods.front();
  const Translation& translation = of(first);
  Ticket ticket{first.own ? Ticket::Role::own : Ticket::Role::stand_in,
                {},
                translation.shape,
                pods.size() == 1 ? first.presence : "",
                first.controller};
  auto job = std::make_shared<JobSpec>(*translation.job);
  job->labels = job_labels(first, store_, cluster_);
  for (const Pod* pod : pods) {
    ticket.pods.push_back(pod->uid);
    if (pod != &first) {
      const Labels others = job_labels(*pod, store_, cluster_);
      std::erase_if(job->labels, [&](const auto& label) {
        return !others.contains(label.first) || others.at(label.first) != label.second;
      });
    }
  }
  if (job->labels.size() > limits::entries_per_list) {
    throw Unusable{fmt::format("with those for its ports it has {} labels, and Weir's limit is {}",
                               job->labels.size(), limits::entries_per_list)};
  }
  job->key = std::move(key);
  job->tasks = job->min_tasks = static_cast<std::int32_t>(pods.size());
  job->spec = to_text(ticket);
  return {.payload = Submit{std::move(job)}};
}

/// A claim's devices count as they were allocated, whatever its selectors say now.
void Translator::add_held_devices(const Pod& pod, const NodeSpec& node, JobSpec& job) const {
  std::map<CardKind, std::int64_t> counts;
  Names cards;
  for (const std::string& key : store_.claims_held_by(pod.uid)) {
    for (const Json& result :
         at(store_.find(Kind::device_claim, key), "status", "allocation", "devices", "results")) {
      const std::string id = fmt::format("{}/{}/{}", text(at(result, "driver")),
                                         text(at(result, "pool")), text(at(result, "device")));
      if (const Device* device = store_.devices().find(node.labels.at(node_label), id)) {
        cards.insert(device->card.name);
        ++counts[device->card.kind];
      }
    }
  }
  job.adopt.value().cards = {cards.begin(), cards.end()};
  for (const auto& [kind, count] : counts) {
    if (kind == CardKind::nic) {
      job.demand.resources.queues = 1;
    } else {
      job.demand.resources.of(kind) = whole_card * count;
    }
  }
}

Event Translator::adoption(const Pod& pod, const NodeSpec& node, const Policy& policy, JobKey key) {
  const Translation& translation = pod.own && of(pod).job ? of(pod) : bare(pod);
  if (!translation.job) {
    throw Unusable{translation.fault};
  }
  auto job = std::make_shared<JobSpec>(*translation.job);
  job->key = std::move(key);
  job->adopt = {node.name, {}, !pod.own};
  add_held_devices(pod, node, *job);
  job->labels = job_labels(pod, store_, cluster_);
  if (job->labels.size() > limits::entries_per_list) {
    job->labels = {{cluster_label, cluster_}, {namespace_label, pod.space}};
  }
  if (!index_of(policy.service_classes, job->service_class)) {
    job->service_class.clear();
    job->priority_given = false;
  }
  job->spec = to_text(Ticket{pod.own ? Ticket::Role::own : Ticket::Role::foreign,
                             {pod.uid},
                             translation.shape,
                             pod.presence,
                             pod.controller});
  return {.payload = Submit{std::move(job)}};
}

}  // namespace weir::kubernetes
