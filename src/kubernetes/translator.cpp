#include "kubernetes/translator.hpp"

#include <fmt/format.h>

#include "core/model/limits.hpp"
#include "kubernetes/constraints.hpp"

namespace weir::kubernetes {
namespace {

constexpr std::size_t most_remembered = 4096;

/// A claim's devices count as they were allocated, whatever its selectors say now.
void add_devices(const std::vector<const Device*>& devices, JobSpec& job) {
  std::map<CardKind, std::int64_t> counts;
  Names cards;
  for (const Device* device : devices) {
    cards.insert(device->card.name);
    ++counts[device->card.kind];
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

/// A pod that names its node may ask for any amount. What is far beyond the node fills it all the
/// same, and the sum of such amounts would overflow.
void bound_by(const HostResources& node, HostResources& taken) {
  constexpr std::int64_t least_bound = std::int64_t{1} << 50U;
  const auto bound = [&](auto& amount, auto total) {
    amount.count = std::min(amount.count, std::max(total.count, least_bound));
  };
  bound(taken.cpu, node.cpu);
  for (auto& [name, amount] : taken.named) {
    bound(amount, node.named.contains(name) ? node.named.at(name) : Milli{});
  }
}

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
  const auto [entry, added] = pod.volume_claims.empty()
                                  ? bare_.try_emplace(pod.likeness)
                                  : with_claims_.try_emplace("bare " + pod.uid);
  if (added) {
    entry->second = translate_barely(pod, store_, cluster_);
  }
  return entry->second;
}

Event Translator::submit(const std::vector<const Pod*>& pods, JobKey key, bool may_preempt) {
  const Pod& first = *pods.front();
  const Translation& translation = of(first);
  Ticket ticket{first.own ? Ticket::Role::own : Ticket::Role::stand_in,
                {},
                translation.shape,
                first.presence,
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
  job->preempts = job->preempts && may_preempt;
  return {.payload = Submit{std::move(job)}};
}

std::vector<const Device*> Translator::held_devices(const Pod& pod, const NodeSpec& node) const {
  std::vector<const Device*> devices;
  for (const std::string& key : store_.claims_held_by(pod.uid)) {
    for (const Json& result :
         at(store_.find(Kind::device_claim, key), "status", "allocation", "devices", "results")) {
      const std::string id = fmt::format("{}/{}/{}", text(at(result, "driver")),
                                         text(at(result, "pool")), text(at(result, "device")));
      if (const Device* device = store_.devices().find(node.labels.at(node_label), id)) {
        devices.push_back(device);
      }
    }
  }
  return devices;
}

const Translation& Translator::as_bound(const Pod& pod) {
  return pod.own && of(pod).job ? of(pod) : bare(pod);
}

bool Translator::is_booked_as(const Pod& pod, const NodeSpec& node, const Booking& booking) {
  const auto is_booked = [&](const Device* device) {
    return !index_of(node.cards, device->card.name) ||
           index_of(booking.placement.cards, device->card.name);
  };
  return std::ranges::all_of(held_devices(pod, node), is_booked) &&
         (!pod.selects_namespaces() || !as_bound(pod).job ||
          as_bound(pod).job->layout.anti_affinity == booking.job->layout.anti_affinity);
}

Event Translator::adoption(const Pod& pod, const NodeSpec& node, const Policy& policy, JobKey key) {
  const Translation& translation = as_bound(pod);
  if (!translation.job) {
    throw Unusable{translation.fault};
  }
  auto job = std::make_shared<JobSpec>(*translation.job);
  job->key = std::move(key);
  job->adopt = {node.name, {}, !pod.own};
  add_devices(held_devices(pod, node), *job);
  bound_by(node.resources, job->demand.resources.host);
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
