// The pools as the configuration shapes them: who is beneath whom, and on what terms.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/pool.hpp"

namespace weir {

/// A parent's is lower than its children's.
using PoolId = std::uint32_t;
/// Into `PoolTree::resources`.
using ResourceId = std::size_t;

/// A pool's terms for one resource.
struct Terms {
  Sum reservation = 0;  // Where none is given, the sum of the children's.
  std::optional<Sum> limit;
  double share = 1;
  bool mentioned = false;  // In its own reservation or limit.
};

struct Pool {
  std::string path;  // "/" for the root.
  /// Itself, then each pool above it, and last the root.
  absl::InlinedVector<PoolId, 4> line;
  std::vector<PoolId> children;
  /// The leaf that has the jobs which name this pool. The root, and a pool with children, have one
  /// more child for them, with the same path, no reservation and a share of 1.
  PoolId leaf = 0;
  std::vector<Terms> terms;  // By resource.

  [[nodiscard]] PoolId parent() const { return line.at(1); }
};

/// So much of one resource.
struct Portion {
  ResourceId resource = 0;
  Sum amount = 0;
};

/// In the order of the resources.
using Ask = absl::InlinedVector<Portion, 4>;

class PoolTree {
 public:
  static constexpr PoolId root = 0;

  explicit PoolTree(std::span<const PoolSpec> specs = {});

  /// With none, all jobs are in the root, whatever pool they name.
  [[nodiscard]] bool has_pools() const { return by_path_.size() > 1; }
  [[nodiscard]] bool knows(std::string_view path) const;
  /// For a path that is not known, that of the nearest pool above it.
  [[nodiscard]] PoolId leaf_of(std::string_view path) const;
  [[nodiscard]] const Pool& pool(PoolId id) const { return pools_[id]; }
  [[nodiscard]] PoolId size() const { return static_cast<PoolId>(pools_.size()); }

  /// The built-in ones and those that a pool names, the scarcest first. None without pools.
  [[nodiscard]] const std::vector<std::string>& resources() const { return resources_; }
  static bool is_card(ResourceId resource) { return resource < accelerator_kinds.size(); }
  [[nodiscard]] Ask ask_of(const Resources& resources) const;

 private:
  void list_resources(std::span<const PoolSpec> specs);
  PoolId enlist(std::string_view path);
  PoolId add_child(PoolId parent, std::string path);

  std::vector<Pool> pools_;
  absl::flat_hash_map<std::string, PoolId> by_path_;
  std::vector<std::string> resources_;
};

}  // namespace weir
