// Pools and leases that are declared as custom resources, and the policy that they make with the
// file's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/policy.hpp"
#include "kubernetes/store.hpp"

namespace weir::kubernetes {

struct Declaration {
  Kind kind = Kind::pool;
  std::string name;
  std::int64_t generation = 0;
  std::string created;
  std::string subject;  // The pool's path, or the lease's name in Weir: "CLUSTER/NAME".
  Policy policy;        // With only that pool or that lease.
  std::string fault;

  bool operator==(const Declaration&) const = default;
};

std::vector<Declaration> read_declarations(const Store& store, const std::string& cluster);

/// By cluster; none for one that has not answered yet.
using Declared = std::map<std::string, std::optional<std::vector<Declaration>>>;

struct Amended {
  Policy policy;
  Declared declared;  // With the faults that only the whole shows.
};

/// The file comes first, and then the older declaration. What a silent cluster may have declared,
/// and what a faulty edit would replace, stays as it is in `last`: without its lease, a cluster
/// would be open to all batch work.
Amended amend_policy(const Policy& file, const Policy& last, Declared declared);

}  // namespace weir::kubernetes
