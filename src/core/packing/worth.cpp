#include "core/packing/worth.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/model/portable_math.hpp"
#include "core/packing/shape.hpp"

namespace weir {
namespace {

using Floats = PerLane<float>;

/// Tables cover at least so many cards, so that they seldom have to grow.
constexpr std::size_t usual_cards = 8;

/// Rounded down like what is left, so that eight eighths and three thirds still fit on a card.
std::size_t steps_of(Milli size) {
  return static_cast<std::size_t>(std::max<std::int64_t>(size.count / share_step, 1));
}

std::size_t steps_left(std::int64_t share) {
  return static_cast<std::size_t>(share / share_step);
}

WEIR_VECTORISED void weigh(Piece& piece, double log_weight, const PriceGrid& grid, HostUnits host) {
  each_lane([&](std::size_t lane) { piece.weight[lane] = log_weight - grid.cost(host, lane); });
  if (piece.steps <= card_steps) {
    // Beside the 1 for leaving a card empty this is nothing, and it keeps products from denormals.
    constexpr double negligible = -60;
    each_lane([&](std::size_t lane) {
      const double weight = portable::exp(piece.weight[lane]);
      piece.weight[lane] = piece.weight[lane] < negligible ? 0 : weight;
    });
  }
}

/// Returns the least.
WEIR_VECTORISED float sum_entries(Floats& sums, const PriceGrid& grid, HostUnits host,
                                  std::span<const Floats* const> entries) {
  each_lane([&](std::size_t lane) { sums[lane] = grid.cost(host, lane); });
  for (const Floats* entry : entries) {
    each_lane([&](std::size_t lane) { sums[lane] += (*entry)[lane]; });
  }
  float least = sums[0];
#pragma omp simd reduction(min : least)
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    least = sums[lane] < least ? sums[lane] : least;
  }
  return least;
}

}  // namespace

Worth::Worth(std::shared_ptr<const PriceList> prices) : prices_(std::move(prices)) {
  double arrivals = 0;
  bool bandwidth = false;
  for (const PricedShape& entry : prices_->shapes) {
    arrivals += entry.arrivals;
    bandwidth |= entry.shape.host.bandwidth && prices_->per_card.bandwidth;
  }
  pieces_.resize(bandwidth ? 2 : 1, std::vector<Piece>(prices_->shapes.size()));
  for (const PricedShape& entry : prices_->shapes) {
    const std::size_t index = log_weights_.size();
    const std::size_t steps = steps_of(entry.shape.cards);
    log_weights_.push_back(portable::log(entry.arrivals / arrivals) + entry.price +
                           (card_worth * entry.shape.cards.real() / whole_card.real()));
    for (std::size_t grid = 0; grid < pieces_.size(); ++grid) {
      Piece& piece = pieces_[grid][index];
      piece.shape = index;
      piece.steps = steps;
      weigh(piece, log_weights_.back(), price_grids()[grid],
            in_units(entry.shape.host, prices_->per_card));
    }
  }
}

Worth::Family& Worth::find_family(const Bank& bank) const {
  for (const Model& model : models_) {
    if (model.kind == bank.kind && model.name == *bank.model) {
      return *model.family;
    }
  }
  std::vector<std::size_t> shapes;
  for (std::size_t index = 0; index < prices_->shapes.size(); ++index) {
    if (const Shape& shape = prices_->shapes[index].shape;
        shape.cards && runs_on(shape, bank.kind, *bank.model)) {
      shapes.push_back(index);
    }
  }
  auto family = std::ranges::find(families_, shapes, &Family::shapes);
  if (family == families_.end()) {
    family = families_.insert(family, {families_.size(), std::move(shapes)});
  }
  return *models_.emplace_back(Model{bank.kind, *bank.model, &*family}).family;
}

const Worth::Family& Worth::family_of(const Bank& bank) const {
  Family& family = find_family(bank);
  if (family.tables.empty() || family.tables.front().cards() < bank.cards) {
    family.tables.clear();
    for (const std::vector<Piece>& all : pieces_) {
      std::vector<const Piece*> pieces;
      pieces.reserve(family.shapes.size());
      for (const std::size_t shape : family.shapes) {
        pieces.push_back(&all[shape]);
      }
      family.tables.emplace_back(std::move(pieces),
                                 std::max(std::bit_ceil(bank.cards), usual_cards));
    }
  }
  return family;
}

template <typename Visit>
void Worth::each_whole_node_shape(const Family& family, std::size_t cards, const HostAmounts& host,
                                  Visit visit) const {
  const auto steps = [&](std::size_t shape) { return pieces_.front()[shape].steps; };
  for (const std::size_t shape :
       std::ranges::equal_range(family.shapes, cards * card_steps, {}, steps)) {
    if (host.covers(prices_->shapes[shape].shape.host)) {
      visit(shape, log_weights_[shape] - (card_worth * static_cast<double>(cards)));
    }
  }
}

std::vector<double> Worth::intake(std::span<const Rooms> fleet) const {
  for (const Rooms& rooms : fleet) {
    std::ranges::for_each(rooms.free.banks, [&](const Bank& bank) { family_of(bank); });
  }
  std::vector<std::vector<TableUse>> uses;
  for (const Family& family : families_) {
    uses.emplace_back(pieces_.size(), TableUse(family.tables.front().cards()));
  }
  std::vector<double> intake(prices_->shapes.size());
  for (const Rooms& rooms : fleet) {
    const Appraisal appraisal(*this, rooms.free);
    std::size_t grid = 0;
    std::size_t lane = 0;
    float least = std::numeric_limits<float>::infinity();
    for (std::size_t next = 0; next < pieces_.size(); ++next) {
      Floats lanes;
      if (const float worth = appraisal.sum_lanes(next, {}, lanes); worth < least) {
        least = worth;
        grid = next;
        lane =
            static_cast<std::size_t>(std::ranges::find(lanes.values, least) - lanes.values.begin());
      }
    }
    auto nodes = static_cast<double>(rooms.nodes);
    const bool intact = appraisal.intact({});
    if (intact) {
      const double worth = appraisal.with_whole_node_shapes(least, rooms.free.host);
      each_whole_node_shape(*appraisal.families_.front(), rooms.free.banks.front().cards,
                            rooms.free.host, [&](std::size_t shape, double log_weight) {
                              intake[shape] += nodes * portable::exp(log_weight - worth);
                            });
      nodes *= portable::exp(least - worth);
    }
    for (std::size_t index = 0; index < rooms.free.banks.size(); ++index) {
      const Bank& bank = rooms.free.banks[index];
      TableUse& use = uses[appraisal.families_[index]->number][grid];
      (intact ? use.intact : use.whole)[bank.whole][lane] += nodes;
      for (const std::int16_t share : bank.shares) {
        use.card[steps_left(share)][lane] += nodes;
      }
    }
  }
  for (const Family& family : families_) {
    for (std::size_t grid = 0; grid < pieces_.size(); ++grid) {
      family.tables[grid].add_intake(std::move(uses[family.number][grid]), intake);
    }
  }
  return intake;
}

Worth::Appraisal::Appraisal(const Worth& worth, const Room& room) : worth_(worth), room_(room) {
  for (const Bank& bank : room.banks) {
    families_.push_back(&worth.family_of(bank));
  }
}

bool Worth::Appraisal::intact(const Bite& bite) const {
  return room_.banks.size() == 1 && bite.whole == 0 && room_.banks.front().cards > 1 &&
         room_.banks.front().whole == room_.banks.front().cards;
}

float Worth::Appraisal::sum_lanes(std::size_t grid, const Bite& bite, Floats& lanes) const {
  absl::InlinedVector<const Floats*, 2 * usual_cards> entries;
  for (std::size_t index = 0; index < room_.banks.size(); ++index) {
    const Bank& bank = room_.banks[index];
    const Fillings& table = families_[index]->tables[grid];
    const bool bitten = index == bite.bank;
    if (const std::size_t whole = bank.whole - (bitten ? bite.whole : 0); whole > 0) {
      entries.push_back(intact(bite) ? &table.intact(whole) : &table.whole(whole));
    }
    std::int64_t joined = bitten ? bite.from.count : 0;
    for (const std::int16_t share : bank.shares) {
      if (share == joined) {
        joined = 0;
      } else {
        entries.push_back(&table.card(steps_left(share)));
      }
    }
    if (bitten && bite.left) {
      entries.push_back(&table.card(steps_left(bite.left.count)));
    }
  }
  return sum_entries(lanes, price_grids()[grid],
                     in_units(room_.host - bite.host, worth_.prices_->per_card), entries);
}

double Worth::Appraisal::with_whole_node_shapes(double worth, const HostAmounts& host) const {
  worth_.each_whole_node_shape(
      *families_.front(), room_.banks.front().cards, host,
      [&](std::size_t /*shape*/, double weight) { worth = portable::log_add(worth, weight); });
  return worth;
}

double Worth::Appraisal::after(const Bite& bite) const {
  Floats lanes;
  float least = sum_lanes(0, bite, lanes);
  for (std::size_t grid = 1; grid < worth_.pieces_.size(); ++grid) {
    least = std::min(least, sum_lanes(grid, bite, lanes));
  }
  if (intact(bite)) {
    return with_whole_node_shapes(least, room_.host - bite.host);
  }
  // The tables know only whole steps, but what is left over is free too.
  std::int64_t between_steps = (bite.left.count % share_step) - (bite.from.count % share_step);
  for (const Bank& bank : room_.banks) {
    for (const std::int16_t share : bank.shares) {
      between_steps += share % share_step;
    }
  }
  return least - (card_worth * static_cast<double>(between_steps) / whole_card.real());
}

}  // namespace weir
