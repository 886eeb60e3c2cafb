#include "core/placement/request.hpp"

#include <algorithm>
#include <utility>

#include "core/model/lookup.hpp"

namespace weir {

std::vector<CardAsk> asks_of(const Demand& demand) {
  std::vector<CardAsk> asks;
  const Resources& wanted = demand.resources;
  const bool by_model = !demand.models.empty();
  for (const CardKind kind : accelerator_kinds) {
    const Milli amount = wanted.of(kind);
    const Bytes memory = kind == CardKind::gpu ? wanted.gpu_memory : Bytes{};
    if (amount || memory) {
      const auto whole = static_cast<std::size_t>(amount.count / whole_card.count);
      asks.push_back({.kind = kind,
                      .count = std::max<std::size_t>(whole, 1),
                      .share = std::min(amount, whole_card),
                      .memory = memory,
                      .by_model = by_model});
    }
  }
  // Beside an accelerator, the models name that and not the NIC.
  if (wanted.queues > 0) {
    asks.push_back(
        {.kind = CardKind::nic, .queues = wanted.queues, .by_model = by_model && asks.empty()});
  }
  for (CardAsk& ask : asks) {
    if (const std::string* tag = lookup(demand.card_tags, ask.kind)) {
      ask.tag = *tag;
    }
  }
  return asks;
}

Request::Request(Demand from)
    : demand(std::move(from)),
      asks(asks_of(demand)),
      borrows(demand.conditions.role == LeaseRole::borrower ? amounts_of(demand.resources)
                                                            : Amounts{}) {}

}  // namespace weir
