// A cluster's objects as its watches have shown them, and what their changes concern.
#pragma once

#include <absl/container/node_hash_map.h>

#include <array>
#include <map>
#include <set>
#include <string>

#include "kubernetes/api.hpp"
#include "kubernetes/devices.hpp"
#include "kubernetes/reader.hpp"

namespace weir::kubernetes {

using Names = std::set<std::string>;

/// What has to be looked at again.
struct Dirt {
  Names nodes;
  Names pods;  // By uid, as everywhere: a name may come back as another pod.
  Names gangs;
  bool declarations = false;
  bool namespaces = false;

  [[nodiscard]] bool empty() const {
    return nodes.empty() && pods.empty() && gangs.empty() && !declarations;
  }
};

class Store {
 public:
  /// Of a page, or of an event that adds, changes or deletes.
  void take(Kind kind, Delivery delivery);
  /// What is not put between these two has gone.
  void begin_list(Kind kind);
  void end_list(Kind kind);

  Dirt& dirt() { return dirt_; }
  void soil_unbound() { dirt_.pods.insert(unbound_.begin(), unbound_.end()); }

  [[nodiscard]] const Pod* find_pod(const std::string& uid) const;
  /// Null where there is none. Not for pods.
  [[nodiscard]] const Json& find(Kind kind, const std::string& key) const;
  [[nodiscard]] const std::map<std::string, Json>& all(Kind kind) const {
    return objects_.at(static_cast<std::size_t>(kind));
  }
  [[nodiscard]] const Devices& devices() const { return devices_; }
  /// The CSI drivers that any volume has had.
  [[nodiscard]] const Names& drivers() const { return drivers_; }

  [[nodiscard]] const Names& pods_on(const std::string& node) const {
    return listed(by_node_, node);
  }
  [[nodiscard]] const Names& members_of(const std::string& gang) const {
    return listed(by_gang_, gang);
  }
  /// The claims whose holder it is, also when it has gone.
  [[nodiscard]] const Names& claims_held_by(const std::string& uid) const {
    return listed(by_holder_, uid);
  }

 private:
  using Index = absl::node_hash_map<std::string, Names>;

  static const Names& listed(const Index& index, const std::string& key);
  static void enter(Index& index, const std::string& key, const std::string& name, bool present);
  void put(Pod pod);
  void put(Kind kind, Json object);
  void index(const Pod& pod, bool present);
  void remove(Kind kind, const std::string& key);
  void change(Kind kind, const std::string& key, const Json& before, const Json& after);
  void soil_users(const std::string& claim);
  void count_claims(const Pod& pod, std::int64_t sign);
  void note_driver(const Json& volume);

  absl::node_hash_map<std::string, Pod> pods_;
  std::array<std::map<std::string, Json>, collections.size()> objects_;
  std::array<Names, collections.size()> unlisted_;
  Devices devices_;
  std::map<std::string, std::int64_t> wanted_claims_;  // By pods that are Weir's or unbound.
  Names drivers_;
  Names selecting_namespaces_;
  Names unbound_;
  Index by_node_;
  Index by_gang_;
  Index by_claim_;  // The unbound pods that use a claim of either kind.
  Index by_holder_;
  Dirt dirt_;
};

}  // namespace weir::kubernetes
