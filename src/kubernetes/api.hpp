// The parts of the Kubernetes API that Weir reads, and a call that changes something.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace weir::kubernetes {

enum class Kind : std::uint8_t {
  node,
  pod,
  space,
  volume_claim,
  volume,
  csi_node,
  device_claim,
  slice,
  device_class,
  pool,
  lease
};

struct Collection {
  Kind kind = Kind::node;
  std::string_view path;
  bool optional = false;  // A cluster that does not serve it has none.
};

/// In the order of Kind.
inline constexpr auto collections = std::to_array<Collection>({
    {Kind::node, "/api/v1/nodes"},
    {Kind::pod, "/api/v1/pods"},
    {Kind::space, "/api/v1/namespaces"},
    {Kind::volume_claim, "/api/v1/persistentvolumeclaims"},
    {Kind::volume, "/api/v1/persistentvolumes"},
    {Kind::csi_node, "/apis/storage.k8s.io/v1/csinodes"},
    {Kind::device_claim, "/apis/resource.k8s.io/v1/resourceclaims", true},
    {Kind::slice, "/apis/resource.k8s.io/v1/resourceslices", true},
    {Kind::device_class, "/apis/resource.k8s.io/v1/deviceclasses", true},
    {Kind::pool, "/apis/weir.io/v1alpha1/weirpools", true},
    {Kind::lease, "/apis/weir.io/v1alpha1/weirleases", true},
});

/// Each is a POST or a PATCH of one content type.
enum class Verb : std::uint8_t { create, merge_patch, strategic_patch, json_patch };

struct Call {
  Verb verb = Verb::create;
  std::string path;
  std::string body;
  bool urgent = true;    // Those that only tell users something wait for the rest.
  std::uint64_t id = 0;  // 0 where nothing depends on the answer.
};

struct Reply {
  int status = 0;    // 0 where no answer came, so that the call may or may not have had its effect.
  std::string body;  // Or what went wrong.

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
};

}  // namespace weir::kubernetes
