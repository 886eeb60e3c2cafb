// The registered nodes and shared links, by the names that collectors have for them.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/fleet/ledger.hpp"

namespace weir::telemetry {

class Atlas {
 public:
  Atlas() = default;
  explicit Atlas(const FleetLedger& fleet);

  static bool concerns(const Change& change);
  void follow(const Change& change);

  // These give null where there is none.
  [[nodiscard]] const NodeSpec* node(const std::string& name) const;
  /// In any letter case, and with or without a domain, where that fits only one node.
  [[nodiscard]] const NodeSpec* host(std::string_view name) const;
  [[nodiscard]] const NodeSpec* holder_of(std::string_view uuid) const;

  [[nodiscard]] std::optional<BitsPerSecond> shared_link(const std::string& name) const;
  /// Whether an earlier owner of the shard has known the node.
  [[nodiscard]] bool inherited(const std::string& node) const { return inherited_.contains(node); }

 private:
  using Index = absl::flat_hash_map<std::string, std::set<std::string>>;

  void add(const std::shared_ptr<const NodeSpec>& node);
  void remove(const std::string& name);
  [[nodiscard]] const NodeSpec* only_one(const Index& index, const std::string& key) const;

  absl::flat_hash_map<std::string, std::shared_ptr<const NodeSpec>> nodes_;
  Index by_lower_case_;
  Index by_short_name_;
  Index by_uuid_;
  absl::flat_hash_map<std::string, BitsPerSecond> links_;
  absl::flat_hash_set<std::string> inherited_;
};

}  // namespace weir::telemetry
