#include "kubernetes/usage.hpp"

#include <fmt/format.h>

#include "codec/resource_list.hpp"
#include "core/rules/conditions.hpp"

namespace weir::kubernetes {
namespace {

struct Use {
  Amounts amounts;
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  // Of a lease.
  Amounts lent;
  std::int64_t nodes = 0;
  std::int64_t open = 0;
};

Json quantities_of(const Amounts& amounts) {
  Json list = Json::object();
  for (const auto& [resource, amount] : amounts) {
    list[resource] = exact_amount_text(resource, amount);
  }
  return list;
}

/// By the path of each pool, with all beneath it.
std::map<std::string, Use> use_of_pools(const Books& books) {
  std::map<std::string, Use> uses;
  for (const auto& [key, job] : books.jobs()) {
    for (std::string_view pool = job.spec().pool; pool.size() > 1; pool = parent_pool(pool)) {
      Use& use = uses[std::string{pool}];
      for (const Holding& holding : job.ledger.holdings()) {
        add(use.amounts, amounts_of(holding.job->demand.resources),
            holding.staying + holding.leaving);
      }
      use.running += job.ledger.live();
      use.waiting +=
          job.ledger.count(TaskPhase::waiting) + job.ledger.count(TaskPhase::backing_off);
    }
  }
  return uses;
}

std::map<std::string, Use> use_of_leases(const ClusterLedger& ledger) {
  std::map<std::string, Use> uses;
  for (const NodeId node : ledger.all_nodes()) {
    const Loan* loan = ledger.find_loan(node);
    if (loan == nullptr) {
      continue;
    }
    Use& use = uses[loan->lease];
    ++use.nodes;
    if (loan->state == LoanState::open) {
      ++use.open;
      for (const auto& [resource, size] : loan->size) {
        use.lent[resource] += size;
      }
    }
    for (const BookingId id : ledger.node(node).bookings) {
      if (const Booking& booking = ledger.booking(id);
          lease_role_of(*booking.job) == LeaseRole::borrower) {
        add(use.amounts, amounts_of(booking.resources()));
        ++use.running;
      }
    }
  }
  return uses;
}

}  // namespace

std::vector<Call> status_calls(const std::vector<Declaration>& declarations, const Store& store,
                               const Books& books) {
  std::map<std::string, Use> pools = use_of_pools(books);
  std::map<std::string, Use> leases = use_of_leases(books.cluster());
  std::vector<Call> calls;
  for (const Declaration& one : declarations) {
    const Json& object = store.find(one.kind, one.name);
    const Use& use = (one.kind == Kind::pool ? pools : leases)[one.subject];
    const Json condition{{"type", "Accepted"},
                         {"status", one.fault.empty() ? "True" : "False"},
                         {"reason", one.fault.empty() ? "InForce" : "Invalid"},
                         {"message", one.fault},
                         {"observedGeneration", one.generation}};
    Json status{{"observedGeneration", one.generation},
                {"conditions", Json::array({condition})},
                {"usage", quantities_of(use.amounts)},
                {"running", use.running}};
    status.update(one.kind == Kind::pool ? Json{{"path", one.subject}, {"waiting", use.waiting}}
                                         : Json{{"nodes", use.nodes},
                                                {"lendingNodes", use.open},
                                                {"lent", quantities_of(use.lent)}});
    if (number(at(object, "metadata", "generation")) == one.generation &&
        at(object, "status") != status) {
      const Json patch{{"op", "add"}, {"path", "/status"}, {"value", std::move(status)}};
      calls.push_back(
          {Verb::json_patch,
           fmt::format("{}/{}/status", collections.at(static_cast<std::size_t>(one.kind)).path,
                       one.name),
           to_bytes(Json::array({patch}))});
    }
  }
  return calls;
}

}  // namespace weir::kubernetes
