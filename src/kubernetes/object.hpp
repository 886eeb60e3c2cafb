// Kubernetes objects as JSON, in which any member may be absent.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/model/constraints.hpp"
#include "core/model/event.hpp"

namespace weir::kubernetes {

using Json = nlohmann::json;

/// Weir cannot use an object as it stands. `what()` says why, for its owner to read.
class Unusable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Null where there is no such member. A null has no items, so a loop over it does nothing.
const Json& member(const Json& object, std::string_view key);

template <typename... Keys>
const Json& at(const Json& object, const Keys&... keys) {
  const Json* found = &object;
  ((found = &member(*found, keys)), ...);
  return *found;
}

/// Empty for anything but a string.
const std::string& text(const Json& value);
std::int64_t number(const Json& value, std::int64_t otherwise = 0);

/// "NAMESPACE/NAME", or the name alone for an object of the whole cluster.
std::string key_of(const Json& object);
inline constexpr std::string_view annotation_prefix = "weir.io/";

/// A quantity in thousandths. One beyond Weir's limit counts as the limit.
std::int64_t thousandths(std::string_view quantity);
/// As the resource stands in an event. Bytes are rounded up.
std::string amount_for_event(const std::string& resource, std::int64_t milli);
/// Whether the extended resource is a count of GPUs, as `nvidia.com/gpu` is.
bool counts_gpus(std::string_view resource);

/// The resource that counts a CSI driver's volumes on a node.
inline std::string volumes_of(const std::string& driver) {
  return "volumes of " + driver;
}

std::string digest_of(std::string_view bytes);
/// Cut to the length of a name, and still unlike any other.
std::string as_name(const std::string& text);
/// Bytes that are no UTF-8 are replaced.
std::string to_bytes(const Json& value);

/// The event with this payload, checked like any other. Throws Unusable.
Event checked_event(const char* payload, Json body);

// What the connector adds to nodes and to jobs. Whatever the object has under these is replaced.
inline constexpr const char* cluster_label = "weir.io/cluster";
inline constexpr const char* node_label = "weir.io/node";
inline constexpr const char* namespace_label = "weir.io/namespace";
/// It keeps jobs that are no pods off the nodes, where nothing would start them.
inline constexpr const char* pods_only_taint = "weir.io/kubernetes";

}  // namespace weir::kubernetes
