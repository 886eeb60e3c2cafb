#include "kubernetes/claims.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kubernetes/devices.hpp"

namespace weir::kubernetes {
namespace {

/// The controller manager deallocates only a claim that has it.
constexpr const char* claim_finalizer = "resource.kubernetes.io/delete-protection";

Call patch_of(const Json& claim, Json patch) {
  const Json& metadata = at(claim, "metadata");
  patch["metadata"]["resourceVersion"] = at(metadata, "resourceVersion");
  return {Verb::merge_patch,
          fmt::format("/apis/resource.k8s.io/v1/namespaces/{}/resourceclaims/{}{}",
                      text(at(metadata, "namespace")), text(at(metadata, "name")),
                      patch.contains("status") ? "/status" : ""),
          to_bytes(patch)};
}

Json user_of(const Pod& pod) {
  return {{"resource", "pods"}, {"name", pod.name}, {"uid", pod.uid}};
}

/// Hands out a booking's cards to one request after another.
class Dealer {
 public:
  Dealer(const Store& store, const std::string& node, const std::vector<CardGrant>& cards)
      : store_(store), node_(node) {
    for (const CardGrant& card : cards) {
      if (const Device* device = store.devices().find(node, card.name)) {
        left_.push_back(device);
      }
    }
  }

  /// A class's settings come before the claim's, which override them.
  Json allocate(const Json& claim) {
    Json devices{{"results", Json::array()}};
    for (const DeviceAsk& ask : store_.devices().asks_of(claim)) {
      for (std::int64_t count = 0; count < ask.count; ++count) {
        const Device& device = take(ask.kind, holder_of(claim).empty());
        devices["results"].push_back({{"request", ask.request},
                                      {"driver", device.driver},
                                      {"pool", device.pool},
                                      {"device", device.name}});
      }
      for (Json config : at(store_.find(Kind::device_class, ask.device_class), "spec", "config")) {
        config.update({{"source", "FromClass"}, {"requests", Json::array({ask.request})}});
        devices["config"].push_back(std::move(config));
      }
    }
    for (Json config : at(claim, "spec", "devices", "config")) {
      config["source"] = "FromClaim";
      devices["config"].push_back(std::move(config));
    }
    Json allocation{{"devices", devices}};
    if (!devices["results"].empty()) {
      const Json field{
          {"key", "metadata.name"}, {"operator", "In"}, {"values", Json::array({node_})}};
      allocation["nodeSelector"]["nodeSelectorTerms"][0]["matchFields"][0] = field;
    }
    return allocation;
  }

 private:
  const Device& take(CardKind kind, bool must_be_free) {
    const auto found =
        std::ranges::find(left_, kind, [](const Device* device) { return device->card.kind; });
    if (found == left_.end()) {
      throw Unusable{"a device is no longer offered"};
    }
    const Device& device = **found;
    left_.erase(found);
    if (must_be_free && store_.devices().is_allocated(device)) {
      throw Unusable{fmt::format("device {} is allocated to another claim", device.id())};
    }
    return device;
  }

  const Store& store_;
  const std::string& node_;
  std::vector<const Device*> left_;
};

std::optional<Call> allocating(const Pod& pod, const Json& claim, Json allocation) {
  const auto ids = [](const Json& given) {
    Json list = Json::array();
    for (const Json& result : at(given, "devices", "results")) {
      list.push_back(Json::array({at(result, "driver"), at(result, "pool"), at(result, "device")}));
    }
    return list;
  };
  if (const Json& present = at(claim, "status", "allocation"); !present.is_null()) {
    return ids(present) == ids(allocation) ? std::nullopt : std::optional{deallocation(claim)};
  }
  Json finalizers = at(claim, "metadata").value("finalizers", Json::array());
  const bool is_protected = std::ranges::count(finalizers, claim_finalizer) > 0;
  if (is_protected && at(claim, "metadata", "annotations", holder_annotation) == pod.uid) {
    return patch_of(
        claim,
        {{"status",
          {{"allocation", std::move(allocation)}, {"reservedFor", Json::array({user_of(pod)})}}}});
  }
  if (!is_protected) {
    finalizers.push_back(claim_finalizer);
  }
  return patch_of(
      claim,
      {{"metadata",
        {{"finalizers", std::move(finalizers)}, {"annotations", {{holder_annotation, pod.uid}}}}}});
}

std::optional<Call> reserving(const Pod& pod, const Json& claim) {
  Json users = at(claim, "status").value("reservedFor", Json::array());
  if (std::ranges::any_of(users, [&](const Json& user) { return at(user, "uid") == pod.uid; })) {
    return std::nullopt;
  }
  users.push_back(user_of(pod));
  return patch_of(claim, {{"status", {{"reservedFor", std::move(users)}}}});
}

}  // namespace

std::optional<Call> next_claim_call(const Pod& pod, const Store& store, const std::string& node,
                                    const std::vector<CardGrant>& cards) {
  if (pod.device_claims.empty()) {
    return std::nullopt;
  }
  Dealer dealer(store, node, cards);
  for (const std::string& key : pod.device_claims) {
    const Json& claim = store.find(Kind::device_claim, key);
    const bool shared = !at(claim, "status", "allocation").is_null() && holder_of(claim) != pod.uid;
    if (auto call =
            shared ? reserving(pod, claim) : allocating(pod, claim, dealer.allocate(claim))) {
      return call;
    }
  }
  return std::nullopt;
}

Call deallocation(const Json& claim) {
  return patch_of(
      claim,
      {{"status", {{"allocation", nullptr}, {"reservedFor", nullptr}, {"devices", nullptr}}}});
}

}  // namespace weir::kubernetes
