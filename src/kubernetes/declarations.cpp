#include "kubernetes/declarations.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "codec/config.hpp"
#include "codec/pool_checks.hpp"
#include "core/model/limits.hpp"

namespace weir::kubernetes {
namespace {

/// No pod can ask for "gpus", and "nvidia.com/gpu" counts as "gpu", so either would limit nothing.
std::string slips_in(std::vector<PoolSpec> pools) {
  const auto is_extended = [](const auto& entry) {
    return entry.first.find('/') != std::string::npos && !counts_gpus(entry.first);
  };
  for (PoolSpec& pool : pools) {
    std::erase_if(pool.reservation, is_extended);
    std::erase_if(pool.limit, is_extended);
    std::erase_if(pool.shares, is_extended);
  }
  return absl::StrJoin(pool_warnings(pools), "; ");
}

/// A resource's spec is an item of the file's list, with its keys in camel case.
void read_spec(Json spec, const std::string& cluster, Declaration& declaration) {
  const std::vector<std::pair<std::string, std::string>> keys{
      {"max_percent", "maxPercent"},
      {"headroom_percent", "headroomPercent"},
      {"wait_for_readings", "waitForReadings"},
      {"max_pressure", "maxPressure"},
      {"max_delay", "maxDelay"},
      {"timezone", "timeZone"}};
  const bool is_lease = declaration.kind == Kind::lease;
  if (is_lease) {
    declaration.subject = as_name(cluster + '/' + declaration.name);
    spec.update({{"cluster", cluster}, {"name", declaration.subject}});
    for (const auto& [snake, camel] : keys) {
      if (auto entry = spec.get_ref<Json::object_t&>().extract(camel)) {
        spec[snake] = std::move(entry.mapped());
      }
    }
  } else {
    declaration.subject =
        spec.emplace("path", '/' + absl::StrReplaceAll(declaration.name, {{".", "/"}}))
            .first->get<std::string>();
  }
  try {
    declaration.policy = read_policy(
        YAML::Load(to_bytes({{is_lease ? "leases" : "pools", Json::array({spec})}})), "", "");
    declaration.fault = slips_in(declaration.policy.pools);
  } catch (const std::runtime_error& error) {
    static const RE2 place(R"((?m)^[^ ]* (?:leases|pools)\[0\])");
    declaration.fault = error.what();
    RE2::GlobalReplace(&declaration.fault, place, "spec");
    absl::StrReplaceAll(keys, &declaration.fault);
    absl::StrReplaceAll({{"\n", "; "}}, &declaration.fault);
  }
}

const PoolSpec* pool_in(const Policy& policy, const std::string& path) {
  const auto found = std::ranges::lower_bound(policy.pools, path, {}, &PoolSpec::path);
  return found != policy.pools.end() && found->path == path ? &*found : nullptr;
}

/// Returns why it cannot, or nothing.
std::string add_pool(const PoolSpec& pool, bool checked, Policy& policy) {
  if (const PoolSpec* known = pool_in(policy, pool.path)) {
    return *known == pool ? ""
                          : fmt::format(
                                "pool {} is declared otherwise in Weir's configuration or by an "
                                "older WeirPool",
                                pool.path);
  }
  if (policy.pools.size() * 2 >= limits::pools) {
    return fmt::format("a shard takes no WeirPool beyond {} pools", limits::pools / 2);
  }
  const auto added = policy.pools.insert(
      std::ranges::lower_bound(policy.pools, pool.path, {}, &PoolSpec::path), pool);
  const std::vector<PoolFault> faults =
      checked ? pool_faults(policy.pools) : std::vector<PoolFault>{};
  if (faults.empty()) {
    return {};
  }
  policy.pools.erase(added);
  return fmt::format("pool {}, {}: {}", faults.front().path, faults.front().key,
                     faults.front().cause);
}

/// Takes from `source` the leases whose names pass the test.
template <typename Test>
std::string add_leases(const Policy& source, Test is_meant, Policy& policy) {
  for (const Lease& lease : source.leases) {
    if (!is_meant(lease.name)) {
      continue;
    }
    if (index_of(policy.leases, lease.name) || policy.leases.size() >= limits::leases) {
      return fmt::format("Weir has a lease named {} already, or {} leases in all", lease.name,
                         limits::leases);
    }
    policy.leases.push_back(lease);
    if (const auto zone = source.zones.find(lease.timezone); zone != source.zones.end()) {
      policy.zones.insert(*zone);
    }
  }
  return {};
}

/// Without `checked` it does not look for pools that clash, which is quicker where none does.
Amended amend(const Policy& file, const Policy& last, Declared declared, bool checked) {
  Amended amended{file, std::move(declared)};
  Policy& policy = amended.policy;
  std::vector<Declaration*> pools;
  bool silent = false;
  for (auto& [cluster, declarations] : amended.declared) {
    if (!declarations) {
      silent = true;
      add_leases(
          last,
          [&, &name = cluster](const std::string& lease) {
            return lease.starts_with(name + '/') && !index_of(file.leases, lease);
          },
          policy);
      continue;
    }
    for (Declaration& one : *declarations) {
      const auto is_it = [&](const std::string& lease) { return lease == one.subject; };
      if (one.kind == Kind::pool) {
        pools.push_back(&one);
      } else if (one.fault.empty()) {
        one.fault = add_leases(one.policy, is_it, policy);
      } else {
        add_leases(last, is_it, policy);
      }
    }
  }
  // What is in force stays so, whatever a newcomer or an edit asks for.
  std::ranges::stable_sort(pools, {}, [&](const Declaration* one) {
    const PoolSpec* standing = pool_in(last, one->subject);
    return std::pair{
        !one->fault.empty() || standing == nullptr || *standing != one->policy.pools.front(),
        one->created};
  });
  for (Declaration* one : pools) {
    one->fault =
        one->fault.empty() ? add_pool(one->policy.pools.front(), checked, policy) : one->fault;
    if (const PoolSpec* standing = pool_in(last, one->subject);
        standing != nullptr && !one->fault.empty()) {
      add_pool(*standing, checked, policy);
    }
  }
  for (const PoolSpec& pool : silent ? last.pools : std::vector<PoolSpec>{}) {
    add_pool(pool, checked, policy);
  }
  return amended;
}

}  // namespace

std::vector<Declaration> read_declarations(const Store& store, const std::string& cluster) {
  std::vector<Declaration> declarations;
  for (const Kind kind : {Kind::pool, Kind::lease}) {
    for (const auto& [name, object] : store.all(kind)) {
      const Json& metadata = at(object, "metadata");
      Declaration& one = declarations.emplace_back(Declaration{
          kind, name, number(at(metadata, "generation")), text(at(metadata, "creationTimestamp"))});
      read_spec(object.value("spec", Json::object()), cluster, one);
    }
  }
  return declarations;
}

Amended amend_policy(const Policy& file, const Policy& last, Declared declared) {
  Amended amended = amend(file, last, declared, false);
  return pool_faults(amended.policy.pools).empty() ? amended
                                                   : amend(file, last, std::move(declared), true);
}

}  // namespace weir::kubernetes
