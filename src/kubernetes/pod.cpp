#include "kubernetes/pod.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "kubernetes/element.hpp"

namespace weir::kubernetes {
namespace {

using Requests = std::map<std::string, std::int64_t>;

/// Controllers number their pods by these. They never change, and do not split a gang.
constexpr std::array ordinal_labels{
    "apps.kubernetes.io/pod-index", "batch.kubernetes.io/job-completion-index",
    "statefulset.kubernetes.io/pod-name", "training.kubeflow.org/replica-index"};

Requests requests_in(const Element& list) {
  Requests requests;
  list.each_member([&](std::string name, const Element& quantity) {
    requests.emplace(std::move(name), thousandths(quantity.text()));
  });
  return requests;
}

void add_up(Requests& sum, const Requests& more) {
  for (const auto& [name, amount] : more) {
    sum[name] = std::min(sum[name] + amount, limits::quantity * 1000);
  }
}

void raise_to(Requests& most, const Requests& other) {
  for (const auto& [name, amount] : other) {
    most[name] = std::max(most[name], amount);
  }
}

bool is_sidecar(const Element& container) {
  return container["restartPolicy"].text() == "Always";
}

/// While it is resized in place it holds the larger of its old and its new size, unless the kubelet
/// has ruled the new one out.
Requests requests_of(const Element& container, const Element& status, const char* list) {
  Requests wanted = requests_in(container["resources"]["requests"]);
  if (const Element running = status[list].item_with("name", container["name"].text());
      running["resources"]) {
    if (status["conditions"].item_with("type", "PodResizePending")["reason"].text() ==
        "Infeasible") {
      wanted.clear();
    }
    raise_to(wanted, requests_in(running["resources"]["requests"]));
    raise_to(wanted, requests_in(running["allocatedResources"]));
  }
  return wanted;
}

/// Init containers run one at a time, each beside the sidecars that came before it.
Requests requests_of(const Element& spec, const Element& status) {
  Requests running;
  Requests starting;
  for (const Element& container : spec["initContainers"].items()) {
    if (is_sidecar(container)) {
      add_up(running, requests_of(container, status, "initContainerStatuses"));
    } else {
      Requests meanwhile = requests_in(container["resources"]["requests"]);
      add_up(meanwhile, running);
      raise_to(starting, meanwhile);
    }
  }
  for (const Element& container : spec["containers"].items()) {
    add_up(running, requests_of(container, status, "containerStatuses"));
  }
  raise_to(running, starting);
  for (const auto& [name, amount] : requests_in(spec["resources"]["requests"])) {
    running[name] = amount;
  }
  add_up(running, requests_in(spec["overhead"]));
  std::erase_if(running, [](const auto& request) { return request.second == 0; });
  return running;
}

void read_ports(const Element& spec, Pod& pod) {
  std::vector<Element> containers = spec["containers"].items();
  std::ranges::copy_if(spec["initContainers"].items(), std::back_inserter(containers), is_sidecar);
  for (const Element& container : containers) {
    for (const Element& port : container["ports"].items()) {
      if (const std::int64_t host_port = port["hostPort"].number(); host_port > 0) {
        const std::string address = port["hostIP"].text();
        pod.ports.push_back({fmt::format("{}/{}", host_port, port["protocol"].text()),
                             address == "0.0.0.0" ? "" : address});
      }
    }
  }
}

void read_volumes(const Element& spec, Pod& pod) {
  for (const Element& volume : spec["volumes"].items()) {
    if (const Element claim = volume["persistentVolumeClaim"]) {
      pod.volume_claims.push_back(pod.space + '/' + claim["claimName"].text());
    } else if (volume["ephemeral"]) {
      pod.volume_claims.push_back(pod.key() + '-' + volume["name"].text());
    }
    for (const char* disk : {"awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd"}) {
      if (volume[disk]) {
        pod.unsupported = fmt::format(
            "volume '{}' is a disk of type {}, whose conflicts Weir does not check; use a "
            "PersistentVolumeClaim",
            volume["name"].text(), disk);
      }
    }
  }
}

void read_device_claims(const Element& spec, const Element& status, Pod& pod) {
  for (const Element& claim : spec["resourceClaims"].items()) {
    const Element made = status["resourceClaimStatuses"].item_with("name", claim["name"].text());
    const std::string name = (made ? made : claim)["resourceClaimName"].text();
    const std::string key = name.empty() ? "" : pod.space + '/' + name;
    // A template's status with no name says that the pod needs no claim.
    if ((!name.empty() || !made) && std::ranges::count(pod.device_claims, key) == 0) {
      pod.device_claims.push_back(key);
    }
  }
}

void read_gang(const Element& metadata, Pod& pod) {
  const auto either = [&](const char* key) {
    const Element label = metadata["labels"][key];
    return (label ? label : metadata["annotations"][key]).text();
  };
  for (const auto& [name, size] :
       {std::pair{"kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/pod-group-total-count"},
        std::pair{"pod-group.scheduling.sigs.k8s.io/name",
                  "pod-group.scheduling.sigs.k8s.io/min-available"}}) {
    if (const std::string gang = either(name); !gang.empty()) {
      pod.gang = pod.space + '/' + gang;
      pod.gang_size = either(size);
    }
  }
  for (const char* key : {"scheduling.x-k8s.io/pod-group", "scheduling.k8s.io/group-name"}) {
    if (pod.gang.empty() && !either(key).empty()) {
      pod.unsupported = fmt::format(
          "its gang is named by {}, whose PodGroups Weir does not read; label it with "
          "pod-group.scheduling.sigs.k8s.io/name and /min-available",
          key);
    }
  }
}

void read_course(const Element& metadata, const Element& status, Pod& pod) {
  const std::string phase = status["phase"].text();
  pod.ended = phase == "Succeeded" || phase == "Failed";
  if (phase == "Failed") {
    const std::string reason = status["reason"].text();
    pod.failure =
        printable(fmt::format("pod {} failed{}{}", pod.key(), reason.empty() ? "" : ": ", reason),
                  limits::text_bytes);
  }
  if (const Element time = metadata["deletionTimestamp"]) {
    try {
      pod.deletion = parse_time(time.text(), {});
    } catch (const BadField&) {
      pod.deletion = WallTime{};  // Its grace is beyond any calendar, and is not waited for.
    }
  }
  for (const Element& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].is_true()) {
      pod.controller_kind = owner["kind"].text();
      pod.controller = digest_of(owner["uid"].text());
    }
  }
  if (const Element scheduled = status["conditions"].item_with("type", "PodScheduled");
      scheduled["status"].text() == "False") {
    pod.condition = scheduled["message"].text();
    pod.condition_since = scheduled["lastTransitionTime"].text();
  }
}

void read_placing(const Element& spec, Pod& pod) {
  if (!pod.own && !pod.node.empty()) {
    pod.placing = fmt::format(R"({{"affinity":{{"podAntiAffinity":{}}}}})",
                              spec["affinity"]["podAntiAffinity"].json());
    return;
  }
  pod.placing = "{";
  for (const char* key : {"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints",
                          "priority", "priorityClassName", "preemptionPolicy"}) {
    if (const Element value = spec[key]) {
      pod.placing +=
          fmt::format(R"({}"{}":{})", pod.placing.size() > 1 ? "," : "", key, value.json());
    }
  }
  pod.placing += '}';
  for (const char* key : {"workloadRef", "schedulingGroup"}) {
    if (spec[key]) {
      pod.unsupported = fmt::format("Weir does not support spec.{}", key);
    }
  }
}

void take_digests(Pod& pod) {
  const auto spelled = [](const auto& entries) {
    std::string text;
    for (const auto& [key, value] : entries) {
      text += fmt::format("{}{}{}{}", key, '\0', value, '\0');
    }
    return text + '\0';
  };
  const std::string asks = spelled(pod.requests) + spelled(pod.annotations);
  const std::string labels = spelled(pod.labels);
  Labels common = pod.labels;
  for (const char* key : ordinal_labels) {
    common.erase(key);
  }
  pod.presence = digest_of(asks + (common.size() < pod.labels.size() ? spelled(common) : labels));
  const bool reads_labels = pod.placing.find("matchLabelKeys") != std::string::npos;
  pod.likeness =
      digest_of(fmt::format("{} {} {} {} {} {} {}{}{}{}", pod.own, pod.space, pod.controller_kind,
                            pod.controller.empty(), pod.gang.empty(), pod.unsupported, pod.placing,
                            spelled(pod.ports), asks, reads_labels ? labels : ""));
}

}  // namespace

Pod read_pod(const Element& object, const std::string& scheduler) {
  const Element metadata = object["metadata"];
  const Element spec = object["spec"];
  const Element status = object["status"];
  Pod pod{.uid = metadata["uid"].text(),
          .space = metadata["namespace"].text(),
          .name = metadata["name"].text(),
          .version = metadata["resourceVersion"].text(),
          .created = metadata["creationTimestamp"].text(),
          .own = spec["schedulerName"].text() == scheduler,
          .node = spec["nodeName"].text(),
          .gated = !spec["schedulingGates"].items().empty(),
          .grace_seconds = spec["terminationGracePeriodSeconds"].number()};
  read_course(metadata, status, pod);
  if (!pod.own && pod.node.empty() && !pod.deletion) {
    pod.node = status["nominatedNodeName"].text();
  }
  if (pod.own) {
    read_gang(metadata, pod);
    metadata["annotations"].each_member([&](const std::string& key, const Element& value) {
      if (key.starts_with(annotation_prefix)) {
        pod.annotations.emplace(key.substr(annotation_prefix.size()), value.text());
      }
    });
  }
  if (pod.ended) {
    return pod;
  }
  metadata["labels"].each_member([&](std::string key, const Element& value) {
    pod.labels.emplace(std::move(key), value.text());
  });
  pod.requests = requests_of(spec, status);
  read_ports(spec, pod);
  read_volumes(spec, pod);
  read_device_claims(spec, status, pod);
  read_placing(spec, pod);
  take_digests(pod);
  return pod;
}

}  // namespace weir::kubernetes
