// What scheduling needs of a pod.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kubernetes/object.hpp"

namespace weir::kubernetes {

struct HostPort {
  std::string port;     // "80/TCP".
  std::string address;  // Empty for all of the node's.
};

struct Pod {
  std::string uid;
  std::string space;
  std::string name;
  std::string version;
  std::string created;        // RFC 3339 in UTC, so it sorts as text.
  std::string first_version;  // That was seen. It orders the pods of one second.
  bool own = false;           // It names this scheduler.
  std::string node;  // Of another's pod, also the one on which its scheduler is making room.
  bool gated = false;
  bool ended = false;
  std::string failure;               // Why it has ended, unless it succeeded.
  std::optional<WallTime> deletion;  // When its grace ends.
  std::int64_t grace_seconds = 0;
  std::string controller_kind;
  std::string controller;  // A digest of its uid.
  std::string gang;        // "NAMESPACE/NAME". Only of Weir's own.
  std::string gang_size;   // As it was typed.
  std::string condition;   // The message of a PodScheduled that is false.
  std::string condition_since;

  Labels labels;
  Labels annotations;                            // Weir's.
  std::map<std::string, std::int64_t> requests;  // In thousandths.
  std::vector<HostPort> ports;
  std::vector<std::string> volume_claims;  // "NAMESPACE/NAME".
  /// Likewise; empty for one that is yet to be made from its template.
  std::vector<std::string> device_claims;
  std::string unsupported;  // A hard constraint that Weir cannot keep.
  /// In JSON, the members of its spec that say where it may go. Of another's pod that is bound,
  /// only what keeps others away.
  std::string placing;
  /// Differs when anything does that its booking stands for.
  std::string presence;
  /// Equal for pods that make the same job, unless they have claims.
  std::string likeness;

  [[nodiscard]] bool selects_namespaces() const {
    return placing.find("namespaceSelector") != std::string::npos;
  }
  [[nodiscard]] std::string key() const { return space + '/' + name; }
  [[nodiscard]] std::string path() const { return "/api/v1/namespaces/" + space + "/pods/" + name; }
};

class Element;

Pod read_pod(const Element& object, const std::string& scheduler);

}  // namespace weir::kubernetes
