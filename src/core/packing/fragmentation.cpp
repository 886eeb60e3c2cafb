#include "core/packing/fragmentation.hpp"

#include <algorithm>
#include <map>

#include "core/packing/shape.hpp"

namespace weir {
namespace {

constexpr double typical_part = 0.95;

Bank bitten(Bank bank, const Bite& bite) {
  bank.whole -= bite.whole;
  if (auto* const joined = std::ranges::find(bank.shares, bite.from.count);
      joined != bank.shares.end()) {
    bank.shares.erase(joined);
  }
  if (bite.left) {
    bank.shares.push_back(static_cast<std::int16_t>(bite.left.count));
  }
  return bank;
}

}  // namespace

PriceList typical_shapes(const Mix& mix) {
  std::map<Shape, double> arrivals;
  double all = 0;
  for (const PricedShape& entry : mix.shapes()) {
    Shape shape = entry.shape;
    shape.host = {shape.host.cpu};
    arrivals[shape] += entry.arrivals;
    all += entry.arrivals;
  }
  PriceList list;
  for (const auto& [shape, count] : arrivals) {
    list.shapes.push_back({shape, count});
  }
  std::ranges::stable_sort(list.shapes, std::greater{}, &PricedShape::arrivals);
  double kept = 0;
  auto end = list.shapes.begin();
  for (; end != list.shapes.end() && kept < typical_part * all; ++end) {
    kept += end->arrivals;
  }
  list.shapes.erase(end, list.shapes.end());
  for (PricedShape& entry : list.shapes) {
    entry.arrivals /= kept;
  }
  std::ranges::sort(list.shapes, {}, &PricedShape::shape);
  return list;
}

double fragmentation(const PriceList& typical, const Room& room, const Bite& bite) {
  const Milli cpu = room.host.cpu - bite.host.cpu;
  double lost = 0;
  for (std::size_t index = 0; index < room.banks.size(); ++index) {
    const Bank bank = bitten(room.banks[index], index == bite.bank ? bite : Bite{});
    const Milli free = bank.free();
    for (const PricedShape& entry : typical.shapes) {
      const Shape& shape = entry.shape;
      Milli usable;
      if (shape.cards && shape.host.cpu <= cpu && runs_on(shape, bank.kind, *bank.model)) {
        usable = bank.free(std::min(shape.cards, whole_card));
      }
      lost += entry.arrivals * (usable >= shape.cards ? free - usable : free).real();
    }
  }
  return lost / whole_card.real();
}

}  // namespace weir
