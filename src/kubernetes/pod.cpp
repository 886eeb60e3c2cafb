#include "kubernetes/pod.hpp"

#include <algorithm>

#include "codec/time.hpp"
#include "core/model/limits.hpp"

namespace weir::kubernetes {
namespace {

using Requests = std::map<std::string, std::int64_t>;

Requests requests_in(const Json& list) {
  Requests requests;
  for (const auto& [name, quantity] : list.items()) {
    requests[name] = thousandths(quantity);
  }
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

bool is_sidecar(const Json& container) {
  return at(container, "restartPolicy") == "Always";
}

const Json& condition_of(const Json& status, const char* type) {
  const Json& conditions = at(status, "conditions");
  const auto found = std::ranges::find_if(
      conditions, [&](const Json& one) { return text(at(one, "type")) == type; });
  return found != conditions.end() ? *found : at(status, "");
}

/// While it is resized in place it holds the larger of its old and its new size, unless the kubelet
/// has ruled the new one out.
Requests requests_of(const Json& container, const Json& status, const char* list) {
  Requests wanted = requests_in(at(container, "resources", "requests"));
  for (const Json& running : at(status, list)) {
    if (at(running, "name") == at(container, "name") && running.contains("resources")) {
      if (at(condition_of(status, "PodResizePending"), "reason") == "Infeasible") {
        wanted.clear();
      }
      raise_to(wanted, requests_in(at(running, "resources", "requests")));
      raise_to(wanted, requests_in(at(running, "allocatedResources")));
    }
  }
  return wanted;
}

/// Init containers run one at a time, each beside the sidecars that came before it.
Requests requests_of(const Json& spec, const Json& status) {
  Requests running;
  Requests starting;
  for (const Json& container : at(spec, "initContainers")) {
    if (is_sidecar(container)) {
      add_up(running, requests_of(container, status, "initContainerStatuses"));
    } else {
      Requests meanwhile = requests_in(at(container, "resources", "requests"));
      add_up(meanwhile, running);
      raise_to(starting, meanwhile);
    }
  }
  for (const Json& container : at(spec, "containers")) {
    add_up(running, requests_of(container, status, "containerStatuses"));
  }
  raise_to(running, starting);
  for (const auto& [name, amount] : requests_in(at(spec, "resources", "requests"))) {
    running[name] = amount;
  }
  add_up(running, requests_in(at(spec, "overhead")));
  std::erase_if(running, [](const auto& request) { return request.second == 0; });
  return running;
}

void add_ports(const Json& container, std::vector<HostPort>& ports) {
  for (const Json& port : at(container, "ports")) {
    if (const std::int64_t host_port = number(at(port, "hostPort")); host_port > 0) {
      const std::string& address = text(at(port, "hostIP"));
      ports.push_back({std::to_string(host_port) + '/' + text(at(port, "protocol")),
                       address == "0.0.0.0" ? "" : address});
    }
  }
}

void read_volumes(const Json& spec, Pod& pod) {
  for (const Json& volume : at(spec, "volumes")) {
    const std::string& name = text(at(volume, "name"));
    if (const Json& claim = at(volume, "persistentVolumeClaim"); claim.is_object()) {
      pod.volume_claims.push_back(pod.space + '/' + text(at(claim, "claimName")));
    } else if (volume.contains("ephemeral")) {
      pod.volume_claims.push_back(pod.key() + '-' + name);
    }
    for (const char* disk : {"awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd"}) {
      if (volume.contains(disk)) {
        pod.unsupported = "volume '" + name + "' is a disk of type " + disk +
                          ", whose conflicts Weir does not check; use a PersistentVolumeClaim";
      }
    }
  }
}

void read_device_claims(const Json& spec, const Json& status, Pod& pod) {
  for (const Json& claim : at(spec, "resourceClaims")) {
    const Json& made = at(status, "resourceClaimStatuses");
    const auto found = std::ranges::find_if(
        made, [&](const Json& one) { return at(one, "name") == at(claim, "name"); });
    const std::string& name = text(at(found != made.end() ? *found : claim, "resourceClaimName"));
    const std::string key = name.empty() ? "" : pod.space + '/' + name;
    // A template's status with no name says that the pod needs no claim.
    if ((!name.empty() || found == made.end()) && std::ranges::count(pod.device_claims, key) == 0) {
      pod.device_claims.push_back(key);
    }
  }
}

void read_gang(const Json& metadata, Pod& pod) {
  const auto either = [&](const char* key) {
    const std::string& label = text(at(metadata, "labels", key));
    return label.empty() ? text(at(metadata, "annotations", key)) : label;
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
      pod.unsupported = std::string{"its gang is named by "} + key +
                        ", whose PodGroups Weir does not read; label it with "
                        "pod-group.scheduling.sigs.k8s.io/name and /min-available";
    }
  }
}

void read_course(const Json& metadata, const Json& status, Pod& pod) {
  const std::string& phase = text(at(status, "phase"));
  pod.ended = phase == "Succeeded" || phase == "Failed";
  if (phase == "Failed") {
    const std::string& reason = text(at(status, "reason"));
    pod.failure = "pod " + pod.key() + " failed" + (reason.empty() ? "" : ": " + reason);
  }
  if (const std::string& time = text(at(metadata, "deletionTimestamp")); !time.empty()) {
    try {
      pod.deletion = parse_time(time, {});
    } catch (const BadField&) {
      pod.deletion = WallTime{};  // Its grace is beyond any calendar, and is not waited for.
    }
  }
  for (const Json& owner : at(metadata, "ownerReferences")) {
    if (at(owner, "controller") == true) {
      pod.controller_kind = text(at(owner, "kind"));
      pod.controller = text(at(owner, "uid"));
    }
  }
  if (const Json& scheduled = condition_of(status, "PodScheduled");
      at(scheduled, "status") == "False") {
    pod.condition = text(at(scheduled, "message"));
    pod.condition_since = text(at(scheduled, "lastTransitionTime"));
  }
}

void read_placing(const Json& spec, Pod& pod) {
  if (!pod.own && !pod.node.empty()) {
    if (const Json& apart = at(spec, "affinity", "podAntiAffinity"); apart.is_object()) {
      pod.placing["affinity"]["podAntiAffinity"] = apart;
    }
    return;
  }
  for (const char* key : {"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints",
                          "priority", "priorityClassName", "preemptionPolicy"}) {
    if (spec.contains(key)) {
      pod.placing[key] = spec[key];
    }
  }
  for (const char* key : {"workloadRef", "schedulingGroup"}) {
    if (spec.contains(key)) {
      pod.unsupported = std::string{"Weir does not support spec."} + key;
    }
  }
}

}  // namespace

Pod read_pod(const Json& object, const std::string& scheduler) {
  const Json& metadata = at(object, "metadata");
  const Json& spec = at(object, "spec");
  const Json& status = at(object, "status");
  Pod pod{.uid = text(at(metadata, "uid")),
          .space = text(at(metadata, "namespace")),
          .name = text(at(metadata, "name")),
          .version = text(at(metadata, "resourceVersion")),
          .created = text(at(metadata, "creationTimestamp")),
          .own = text(at(spec, "schedulerName")) == scheduler,
          .node = text(at(spec, "nodeName")),
          .gated = !at(spec, "schedulingGates").empty(),
          .grace_seconds = number(at(spec, "terminationGracePeriodSeconds"))};
  read_course(metadata, status, pod);
  if (pod.own) {
    read_gang(metadata, pod);
    pod.annotations = own_annotations(object);
  }
  if (pod.ended) {
    return pod;
  }
  pod.labels = labels_in(at(metadata, "labels"));
  pod.requests = requests_of(spec, status);
  for (const Json& container : at(spec, "containers")) {
    add_ports(container, pod.ports);
  }
  for (const Json& container : at(spec, "initContainers")) {
    if (is_sidecar(container)) {
      add_ports(container, pod.ports);
    }
  }
  read_volumes(spec, pod);
  read_device_claims(spec, status, pod);
  read_placing(spec, pod);
  pod.presence = digest_of(Json::array({pod.labels, pod.annotations, pod.requests}));
  return pod;
}

}  // namespace weir::kubernetes
