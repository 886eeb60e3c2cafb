#include "core/packing/refit.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "core/model/portable_math.hpp"
#include "core/packing/shape.hpp"
#include "core/packing/worth.hpp"

namespace weir {
namespace {

constexpr double longest_step = 2;

/// One bank of a node, as it would be with no task.
struct EmptyBank {
  CardKind kind = CardKind::gpu;
  const std::string* model = nullptr;
  std::size_t cards = 0;
  HostAmounts host;

  bool operator<(const EmptyBank& other) const {
    return std::tie(cards, host, kind, *model) <
           std::tie(other.cards, other.host, other.kind, *other.model);
  }
  [[nodiscard]] bool takes(const Shape& shape) const {
    return shape.cards <= whole_card * static_cast<std::int64_t>(cards) &&
           host.covers(shape.host) && runs_on(shape, kind, *model);
  }
};

/// How many nodes have each.
using Hardware = std::map<EmptyBank, std::int64_t>;

Hardware hardware_of(std::span<const Rooms> fleet) {
  Hardware hardware;
  for (const Rooms& rooms : fleet) {
    for (const Bank& bank : rooms.free.banks) {
      hardware[{bank.kind, bank.model, bank.cards, rooms.total}] += rooms.nodes;
    }
  }
  return hardware;
}

/// Among the nodes that have a stated amount of it.
template <typename Amount>
Amount median_per_card(const Hardware& hardware, Amount HostAmounts::* resource) {
  std::map<std::int64_t, std::int64_t> nodes_with;
  std::int64_t nodes = 0;
  for (const auto& [bank, count] : hardware) {
    if (const Amount amount = bank.host.*resource; amount && amount.count < unmetered) {
      nodes_with[amount.count / static_cast<std::int64_t>(bank.cards)] += count;
      nodes += count;
    }
  }
  for (const auto& [amount, count] : nodes_with) {
    nodes -= 2 * count;
    if (nodes <= 0) {
      return {amount};
    }
  }
  return {};
}

double cards_of(const PricedShape& entry) {
  return entry.shape.cards.real() / whole_card.real();
}

/// Within these bounds, the count of ways to fill a card cannot overflow.
void set_price(PricedShape& entry, double price) {
  const double worth = card_worth * cards_of(entry);
  entry.price = std::clamp(price, -worth - 5, (worth / 2) + 3);
}

/// The shapes that some node could take, at their last prices or their nearest neighbours'.
PriceList carry_over(const PriceList& last, const Mix& mix, const Hardware& hardware) {
  PriceList list{.per_card = {median_per_card(hardware, &HostAmounts::cpu),
                              median_per_card(hardware, &HostAmounts::memory),
                              median_per_card(hardware, &HostAmounts::bandwidth)}};
  for (const PricedShape& entry : mix.shapes()) {
    if (entry.shape.cards && std::ranges::any_of(hardware, [&](const auto& nodes) {
          return nodes.first.takes(entry.shape);
        })) {
      list.shapes.push_back(entry);
    }
  }
  // One task of a whole card is always expected, or tasks with no card would spoil every node.
  for (const auto& [bank, count] : hardware) {
    const Shape seed{bank.kind, whole_card, {list.per_card.cpu, list.per_card.memory, {}}};
    const auto place = std::ranges::lower_bound(list.shapes, seed, {}, &PricedShape::shape);
    if (place == list.shapes.end() || place->shape != seed) {
      list.shapes.insert(place, {seed, 1});
    }
  }
  for (PricedShape& entry : list.shapes) {
    const auto same = std::ranges::lower_bound(last.shapes, entry.shape, {}, &PricedShape::shape);
    if (same != last.shapes.end() && same->shape == entry.shape) {
      entry.price = same->price;
    } else if (!last.shapes.empty()) {
      set_price(entry, last.shapes[nearest(last.shapes, entry.shape)].price);
    }
  }
  return list;
}

/// Where nodes are alike, a shape's intake can answer its price many times over. So a price that
/// has overshot takes shorter steps for the rest of the refit.
class Stride {
 public:
  double next(double error) {
    part_ *= error * std::exchange(last_error_, error) < 0 ? 0.5 : 1;
    return part_ * std::clamp(error, -longest_step, longest_step);
  }

 private:
  double part_ = 1;
  double last_error_ = 0;
};

/// Raises the price of each shape that the fleet would take too few of.
void adjust(std::vector<PricedShape>& shapes, std::span<const double> intake,
            std::span<Stride> strides) {
  double cards_taken = 0;
  double cards_arrived = 0;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    cards_taken += cards_of(shapes[index]) * intake[index];
    cards_arrived += cards_of(shapes[index]) * shapes[index].arrivals;
  }
  constexpr double nothing = 1e-30;
  double sum = 0;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    PricedShape& entry = shapes[index];
    const double due = entry.arrivals * cards_taken / cards_arrived;
    entry.price += strides[index].next(portable::log((due + nothing) / (intake[index] + nothing)));
    sum += entry.arrivals * entry.price;
  }
  // A price that is the same for every card says nothing, and would only drift.
  for (PricedShape& entry : shapes) {
    set_price(entry, entry.price - (cards_of(entry) * sum / cards_arrived));
  }
}

}  // namespace

PriceList refit(const PriceList& last, const Mix& mix, std::span<const Rooms> fleet, int rounds) {
  const auto list = std::make_shared<PriceList>(carry_over(last, mix, hardware_of(fleet)));
  std::vector<Stride> strides(list->shapes.size());
  for (int round = 0; round < rounds; ++round) {
    adjust(list->shapes, Worth(list).intake(fleet), strides);
  }
  return std::move(*list);
}

}  // namespace weir
