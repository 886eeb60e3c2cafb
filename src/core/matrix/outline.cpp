#include "core/matrix/outline.hpp"

#include <algorithm>

#include "core/model/limits.hpp"

namespace weir {

Outline::Outline(const NodeState& node)
    : cpu(std::max(node.free.cpu, Milli{})), memory(std::max(node.free.memory, Bytes{})) {
  for (std::size_t index = 0; index < node.cards.size(); ++index) {
    const CardRow& row = node.cards[index];
    if (const CardKind kind = node.profile->cards[index].kind; kind != CardKind::nic) {
      std::int16_t& largest = largest_share.at(static_cast<std::size_t>(kind));
      largest = std::max(largest, static_cast<std::int16_t>(row.free_share.count));
      if (row.free_share == whole_card) {
        ++whole_cards.at(static_cast<std::size_t>(kind));
      }
    }
  }
}

Outline::Outline(const Request& request)
    : cpu(request.demand.resources.host.cpu), memory(request.demand.resources.host.memory) {
  for (const CardAsk& ask : request.asks) {
    if (const auto kind = static_cast<std::size_t>(ask.kind); ask.share == whole_card) {
      whole_cards.at(kind) =
          static_cast<std::int16_t>(std::min(ask.count, limits::cards_per_node + 1));
    } else if (ask.share) {
      largest_share.at(kind) = static_cast<std::int16_t>(ask.share.count);
    }
  }
}

}  // namespace weir
