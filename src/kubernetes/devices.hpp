// The devices that ResourceSlices offer, which selectors they meet, and which are allocated.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/model/topology.hpp"
#include "kubernetes/cel.hpp"

namespace weir::kubernetes {

struct Device {
  std::string driver;
  std::string pool;
  std::string name;
  CardSpec card;  // Without its tags.
  Json facts;     // As a selector sees it.
  /// By tag: none if it matches; otherwise the selector's error, or nothing.
  mutable std::map<std::string, std::optional<std::string>> verdicts;

  [[nodiscard]] std::string id() const { return driver + '/' + pool + '/' + name; }
};

/// One request of a claim, in the terms of a job.
struct DeviceAsk {
  std::string request;
  std::string device_class;
  std::int64_t count = 1;
  CardKind kind = CardKind::gpu;
  std::string tag;
};

/// Names the pod for which Weir allocated a claim.
inline constexpr const char* holder_annotation = "weir.io/allocated-for";

/// The uid of the pod for which Weir allocated the claim, while no other uses it; or empty. Its
/// devices are then in that pod's booking. Those of any other claim are taken off their node.
const std::string& holder_of(const Json& claim);

/// Each set of selectors is a tag on the cards that meet it. That is how the engine chooses a
/// device with no knowledge of selectors.
class Devices {
 public:
  // Null stands for an object that is absent.
  void change_slice(const Json& before, const Json& after);
  void change_class(const Json& before, const Json& after);
  void change_claim(const Json& before, const Json& after);
  /// Only a claim that is counted here has tags, and can be asked for.
  void count_selections(const Json& claim, std::int64_t sign);

  /// The nodes whose cards may have changed since the last call.
  std::set<std::string> take_changed_nodes() { return std::exchange(changed_, {}); }

  [[nodiscard]] std::vector<CardSpec> cards_of(const std::string& node) const;
  /// By the name of its card or by its id. Null where the node has none such.
  [[nodiscard]] const Device* find(const std::string& node, const std::string& name) const;
  [[nodiscard]] bool is_allocated(const Device& device) const {
    return claims_.contains(device.id());
  }
  /// Throws Unusable.
  [[nodiscard]] std::vector<DeviceAsk> asks_of(const Json& claim) const;

 private:
  struct Slice {
    std::string pool;  // With its driver.
    std::int64_t generation = 0;
    std::vector<Device> devices;
  };
  struct Compiled {
    std::vector<Selector> selectors;
    std::string fault;
  };
  struct Selection {
    std::string device_class;
    Compiled own;
    std::int64_t users = 0;  // Claims, and the class itself.
  };

  static Compiled compile(const Json& selectors);
  void count_selection(const std::string& device_class, const Json& selectors, std::int64_t sign);
  void count_claim(const Json& claim, std::int64_t sign);
  void change_all();
  [[nodiscard]] std::vector<const Device*> on(const std::string& node) const;
  [[nodiscard]] const std::optional<std::string>& verdict(const Device& device,
                                                          const std::string& tag) const;
  [[nodiscard]] DeviceAsk ask_of(const Json& request) const;
  [[nodiscard]] CardKind kind_of(const std::string& tag) const;

  std::map<std::string, std::map<std::string, Slice>> slices_;  // By node, and by name.
  std::map<std::string, std::string> nodes_;                    // By pool, with its driver.
  std::map<std::string, Compiled> classes_;
  std::map<std::string, Selection> selections_;  // By tag.
  /// By the id of a device: the claims that have it, and whether each has a holder.
  std::map<std::string, std::map<std::string, bool>> claims_;
  std::set<std::string> changed_;
};

}  // namespace weir::kubernetes
