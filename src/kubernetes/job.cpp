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
#include "core/model/pool.hpp"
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

Json requests_in_job(const Pod& pod, const Store& store, const std::string& cluster) {
  Json submit{{"cluster", cluster},
              {"supervised", true},
              {"resources", {{"pods", 1}}},
              {"card_tags", Json::object()},
              {"kind", "service"}};
  for (const auto& [name, amount] : pod.requests) {
    submit["resources"][as_name(name)] = amount_for_event(name, amount);
    if (counts_gpus(name) && submit["card_tags"].empty()) {
      add_cards(CardKind::gpu, amount / whole_card.count, as_name(name), submit);
    }
  }
  for (const std::string& claim : Names{pod.volume_claims.begin(), pod.volume_claims.end()}) {
    const Json& volume = store.find(
        Kind::volume, text(at(store.find(Kind::volume_claim, claim), "spec", "volumeName")));
    if (const std::string& driver = text(at(volume, "spec", "csi", "driver")); !driver.empty()) {
      Json& count = submit["resources"][volumes_of(driver)];
      count = number(count) + 1;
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
}

/// It passes the checks of any submit.
Translation checked(Json submit) {
  submit["job"] = "pod";
  std::string shape = digest_of(to_bytes(submit));
  try {
    return {std::get<Submit>(checked_event("submit", std::move(submit)).payload).job,
            std::move(shape)};
  } catch (const Unusable& fault) {
    return {.fault = std::string{"Weir cannot make a job of it: "} + fault.what()};
  }
}

}  // namespace

Translation translate(const Pod& pod, const Store& store, const std::string& cluster) {
  if (pod.own && !pod.unsupported.empty()) {
    return {.fault = pod.unsupported};
  }
  const Json placing = Json::parse(pod.placing);
  Json submit = requests_in_job(pod, store, cluster);
  submit["priority"] = number(at(placing, "priority"));
  try {
    add_device_claims(pod, store, submit);
    add_node_rules(pod, placing, store, submit);
    add_pod_rules(pod, placing, store, submit);
    if (pod.own) {
      add_annotations(pod, store, submit);
    }
  } catch (const Unusable& fault) {
    return {.fault = fault.what()};
  }
  // Borrowers yield to any pod of the owner.
  submit["preempts"] = !pod.own || at(placing, "preemptionPolicy") != "Never";
  if (submit.contains("service_class") && !placing.contains("priorityClassName")) {
    submit.erase("priority");
  }
  return checked(std::move(submit));
}

Translation translate_barely(const Pod& pod, const Store& store, const std::string& cluster) {
  Json submit = requests_in_job(pod, store, cluster);
  add_anti_affinity(pod, Json::parse(pod.placing), store, submit);
  Translation translation = checked(std::move(submit));
  return translation.job ? translation : checked(requests_in_job(pod, store, cluster));
}

}  // namespace weir::kubernetes
