#include "kubernetes/job.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codec/quantity.hpp"
#include "codec/setting_syntax.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"
#include "kubernetes/constraints.hpp"

namespace weir::kubernetes {
namespace {

constexpr auto pod_annotations =
    std::to_array<std::string_view>({"pool", "bandwidth", "max-delay", "max-loss", "service-class",
                                     "kind", "duration", "preemptible", "migratable"});
constexpr auto pod_kinds = std::to_array<std::string_view>({"batch", "service"});

/// Its controller runs it for ever.
bool serves(const Pod& pod) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"});
  return std::ranges::count(kinds, pod.controller_kind) > 0;
}

void add_cards(CardKind kind, std::int64_t count, const std::string& tag, Json& submit) {
  const std::string name{to_text(kind)};
  if (submit["card_tags"].value(name, tag) != tag) {
    throw Unusable{
        fmt::format("it asks for devices of kind {} both as {} and as {}, and Weir gives a pod "
                    "only one sort of each kind",
                    name, text(submit["card_tags"][name]), tag)};
  }
  submit["card_tags"][name] = tag;
  Json& total = submit["resources"][kind == CardKind::nic ? "queues" : name];
  total =
      std::min<std::int64_t>(number(total) + std::min<std::int64_t>(count, limits::cards_per_node),
                             limits::cards_per_node);
  if (kind == CardKind::nic && total > 1) {
    throw Unusable{"it asks for several network devices, and Weir gives a pod only one"};
  }
}

Json requests_in_job(const Pod& pod, const std::string& cluster) {
  Json submit{{"cluster", cluster},
              {"supervised", true},
              {"resources", {{"pods", 1}}},
              {"card_tags", Json::object()},
              {"priority", number(at(pod.placing, "priority"))}};
  for (const auto& [name, amount] : pod.requests) {
    submit["resources"][as_name(name)] = amount_for_event(name, amount);
    if (counts_gpus(name) && submit["card_tags"].empty()) {
      add_cards(CardKind::gpu, amount / whole_card.count, as_name(name), submit);
    }
  }
  return submit;
}

void add_device_claims(const Pod& pod, const Store& store, Json& submit) {
  constexpr std::size_t most_users = 256;
  for (const std::string& key : pod.device_claims) {
    const Json& claim = store.find(Kind::device_claim, key);
    if (claim.is_null() || at(claim, "metadata").contains("deletionTimestamp")) {
      throw Unusable{key.empty()
                         ? "a ResourceClaim is yet to be made from its template"
                         : fmt::format("ResourceClaim {} {}", key,
                                       claim.is_null() ? "does not exist" : "is being deleted")};
    }
    const Json& allocation = at(claim, "status", "allocation");
    if (allocation.is_null() || holder_of(claim) == pod.uid) {
      for (const DeviceAsk& ask : store.devices().asks_of(claim)) {
        add_cards(ask.kind, ask.count, ask.tag, submit);
      }
      continue;
    }
    const Json& users = at(claim, "status", "reservedFor");
    if (users.size() >= most_users &&
        std::ranges::none_of(users, [&](const Json& user) { return at(user, "uid") == pod.uid; })) {
      throw Unusable{fmt::format("ResourceClaim {} has {} users already", key, most_users)};
    }
    require_nodes(at(allocation, "nodeSelector"), submit);
  }
}

void add_annotation(const std::string& name, const std::string& value, Json& submit) {
  if (name == "pool") {
    submit["pool"] = pool_path(value.starts_with('/') ? value : '/' + value, {});
  } else if (name == "bandwidth") {
    submit["resources"]["bandwidth"] = parse_rate(value, {}).count;
  } else if (name == "max-delay" || name == "duration") {
    submit[name == "duration" ? "duration" : "max_delay"] =
        duration_text(parse_duration(value, {}));
  } else if (name == "max-loss") {
    submit["max_loss"] = fraction_up_to_one().parse(value);
  } else if (name == "service-class") {
    submit["service_class"] = required_name(value, {});
  } else if (name == "kind") {
    submit["kind"] = pod_kinds.at(chosen(value, pod_kinds, {}));
  } else if (name == "preemptible" || name == "migratable") {
    submit[name] = true_or_false().parse(value);
  } else {
    Field{}.refuse("is unknown; " + suggestion(name, pod_annotations));
  }
}

/// A namespace's pool is that of its pods, unless they name one within it.
void add_annotations(const Pod& pod, const Store& store, Json& submit) {
  submit["kind"] = serves(pod) ? "service" : "batch";
  submit["preemptible"] = true;
  submit["migratable"] = pod.controller_kind == "ReplicaSet" && pod.gang.empty();
  const auto add = [&](const std::string& name, const std::string& value,
                       const std::string& whose) {
    try {
      add_annotation(name, std::string{absl::StripAsciiWhitespace(value)}, submit);
    } catch (const BadField& bad) {
      throw Unusable{fmt::format("annotation weir.io/{}{}: {}", name, whose, bad.what())};
    }
  };
  if (const Json& pool =
          at(store.find(Kind::space, pod.space), "metadata", "annotations", "weir.io/pool");
      pool.is_string()) {
    add("pool", text(pool), " of its namespace");
  }
  const std::string top = text(at(submit, "pool"));
  for (const auto& [name, value] : pod.annotations) {
    add(name, value, "");
  }
  if (const std::string& pool = text(at(submit, "pool")); !pool_within(pool, top)) {
    throw Unusable{fmt::format(
        "annotation weir.io/pool: {} is outside pool {}, to which its namespace is bound", pool,
        top)};
  }
  // Nothing would replace it, or its replacement would be no member or belong on the same node.
  if (pod.controller.empty() || pod.controller_kind == "DaemonSet" || !pod.gang.empty()) {
    submit["migratable"] = false;
  }
  if (submit.contains("service_class") && !pod.placing.contains("priorityClassName")) {
    submit.erase("priority");
  }
}

/// A claim's devices count as they were allocated, whatever its selectors say now.
void add_held_devices(const Pod& pod, const Store& store, const NodeSpec& node, Json& submit) {
  std::map<CardKind, std::int64_t> counts;
  for (const std::string& key : store.claims_held_by(pod.uid)) {
    for (const Json& result :
         at(store.find(Kind::device_claim, key), "status", "allocation", "devices", "results")) {
      const std::string id = fmt::format("{}/{}/{}", text(at(result, "driver")),
                                         text(at(result, "pool")), text(at(result, "device")));
      if (const Device* device = store.devices().find(node.labels.at(node_label), id)) {
        submit["adopt"]["cards"].push_back(device->card.name);
        ++counts[device->card.kind];
      }
    }
  }
  for (const auto& [kind, count] : counts) {
    submit["resources"][kind == CardKind::nic ? "queues" : std::string{to_text(kind)}] = count;
  }
}

/// What the pod takes and whom it keeps away, and no more.
Translation bare(const Pod& pod, const Store& store, const std::string& cluster) {
  Json submit = requests_in_job(pod, cluster);
  submit["kind"] = "service";
  add_anti_affinity(pod, store, submit);
  return {std::move(submit)};
}

}  // namespace

Translation translate(const Pod& pod, const Store& store, const std::string& cluster) {
  if (!pod.unsupported.empty()) {
    throw Unusable{pod.unsupported};
  }
  Json submit = requests_in_job(pod, cluster);
  add_device_claims(pod, store, submit);
  add_node_rules(pod, store, submit);
  add_pod_rules(pod, store, submit);
  submit["preempts"] = at(pod.placing, "preemptionPolicy") != "Never";
  if (pod.own) {
    add_annotations(pod, store, submit);
  } else {
    submit["kind"] = "service";
    submit["preempts"] = true;  // Borrowers yield to any pod of the owner.
  }
  std::string shape = digest_of(submit);
  return {std::move(submit), std::move(shape)};
}

Event submit_event(Json submit, const JobKey& key, Json labels, const Ticket& ticket) {
  submit["job"] = key.name;
  submit["run"] = key.run;
  submit["tasks"] = submit["min_tasks"] = ticket.pods.size();
  submit["labels"] = std::move(labels);
  submit["spec"] = to_text(ticket);
  try {
    return checked_event("submit", std::move(submit));
  } catch (const Unusable& fault) {
    throw Unusable{std::string{"Weir cannot make a job of it: "} + fault.what()};
  }
}

Event adoption_event(const Pod& pod, const Store& store, const Policy& policy, const NodeSpec& node,
                     const JobKey& key) {
  const auto adopt = [&](Translation translation, Json labels) {
    Json& submit = translation.submit;
    submit["adopt"] = {{"node", node.name}, {"foreign", !pod.own}};
    add_held_devices(pod, store, node, submit);
    if (!index_of(policy.service_classes, text(at(submit, "service_class")))) {
      submit.erase("service_class");
    }
    return submit_event(std::move(submit), key, std::move(labels),
                        {pod.own ? Ticket::Role::own : Ticket::Role::foreign,
                         {pod.uid},
                         translation.shape,
                         pod.presence,
                         pod.controller});
  };
  const Json labels = job_labels(pod, store, node.cluster);
  // Each way gives up more. Its room has to be counted, come what may.
  for (const bool whole : {true, false}) {
    try {
      if (pod.own || !whole) {
        return adopt(whole ? translate(pod, store, node.cluster) : bare(pod, store, node.cluster),
                     labels);
      }
    } catch (const Unusable&) {
      continue;
    }
  }
  Json submit = requests_in_job(pod, node.cluster);
  submit["kind"] = "service";
  return adopt({std::move(submit)}, {{cluster_label, node.cluster}, {namespace_label, pod.space}});
}

}  // namespace weir::kubernetes
