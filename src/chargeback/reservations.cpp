#include "chargeback/reservations.hpp"

#include "core/model/lookup.hpp"

namespace weir::chargeback {
namespace {

Sum amount_in(const Amounts& amounts, std::string_view resource) {
  const Sum* amount = lookup(amounts, resource);
  return amount != nullptr ? *amount : 0;
}

}  // namespace

Reservations::Reservations(const PoolTree& tree, const Amounts& fleet) {
  for (ResourceId resource = 0; resource < tree.resources().size(); ++resource) {
    const std::string& name = tree.resources()[resource];
    const auto given = [&](PoolId pool) { return tree.pool(pool).terms[resource].reservation; };
    const Sum all = given(PoolTree::root);
    const Sum capacity = amount_in(fleet, name);
    const auto shrunk = [&](Sum amount) {
      return all > capacity ? amount * capacity / all : amount;
    };
    for (PoolId id = 0; id < tree.size(); ++id) {
      const Pool& pool = tree.pool(id);
      // The leaf for an inner pool's own jobs comes later, has the same path, and adds nothing.
      Reserved& reserved = pools_[pool.path == "/" ? "" : pool.path];
      Sum kept = given(id);
      for (const PoolId child : pool.children) {
        kept -= given(child);
      }
      if (given(id) > 0) {
        reserved.subtree[name] = shrunk(given(id));
        reserved.direct[name] = shrunk(kept);
      }
    }
  }
}

std::string_view Reservations::payer(std::string_view pool) const {
  for (std::string_view path = pool; !path.empty(); path = parent_pool(path)) {
    if (pools_.contains(path)) {
      return path;
    }
  }
  return pool;
}

Sum Reservations::of_subtree(std::string_view pool, std::string_view resource) const {
  const Reserved* reserved = lookup(pools_, pool);
  return reserved != nullptr ? amount_in(reserved->subtree, resource) : 0;
}

Sum Reservations::of_pool(std::string_view pool, std::string_view resource) const {
  const Reserved* reserved = lookup(pools_, pool);
  return reserved != nullptr ? amount_in(reserved->direct, resource) : 0;
}

}  // namespace weir::chargeback
