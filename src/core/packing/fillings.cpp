#include "core/packing/fillings.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/model/portable_math.hpp"

namespace weir {
namespace {

using Doubles = PerLane<double>;

WEIR_VECTORISED void add_product(Doubles& sum, const Doubles& one, const Doubles& other) {
  each_lane([&](std::size_t lane) { sum[lane] += one[lane] * other[lane]; });
}

/// All three are logarithms.
WEIR_VECTORISED void log_add_product(Doubles& sum, const Doubles& one, const Doubles& other) {
  each_lane(
      [&](std::size_t lane) { sum[lane] = portable::log_add(sum[lane], one[lane] + other[lane]); });
}

WEIR_VECTORISED void take_logarithm(Doubles& values) {
  each_lane([&](std::size_t lane) { values[lane] = portable::log(values[lane]); });
}

/// `count` times the part of `all` that is `one` times `other`, of which three it takes logarithms.
WEIR_VECTORISED void take_part(Doubles& count, const Doubles& one, const Doubles& other,
                               const Doubles& all) {
  each_lane(
      [&](std::size_t lane) { count[lane] *= portable::exp(one[lane] + other[lane] - all[lane]); });
}

WEIR_VECTORISED void store(PerLane<float>& entry, const Doubles& logarithms, double cards) {
  each_lane([&](std::size_t lane) {
    entry[lane] = static_cast<float>(logarithms[lane] - (card_worth * cards));
  });
}

void add_lanes(Doubles& sum, const Doubles& more) {
  each_lane([&](std::size_t lane) { sum[lane] += more[lane]; });
}

/// By halves: a fixed order that vectors can keep.
double total(const Doubles& lanes) {
  Doubles values = lanes;
  for (std::size_t half = lane_count / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) {
      values[lane] += values[lane + half];
    }
  }
  return values[0];
}

}  // namespace

Fillings::Fillings(std::vector<const Piece*> pieces, std::size_t cards)
    : pieces_(std::move(pieces)) {
  gather_sizes();
  count_card();
  count_whole(cards);
}

void Fillings::gather_sizes() {
  multiples_.push_back({.steps = card_steps});
  for (auto first = pieces_.begin(); first != pieces_.end();) {
    const std::size_t steps = (*first)->steps;
    const auto end = std::ranges::upper_bound(first, pieces_.end(), steps, {}, &Piece::steps);
    Size& size = (steps > card_steps ? multiples_ : shares_)
                     .emplace_back(Size{steps, {first, end}, (*first)->weight});
    for (const Piece* piece : size.pieces.subspan(1)) {
      if (steps > card_steps) {
        log_add_product(size.weight, piece->weight, {});
      } else {
        add_lanes(size.weight, piece->weight);
      }
    }
    first = end;
  }
}

/// z(r) = 1 + Σ weight × z(r − size).
void Fillings::count_card() {
  ways_.resize(card_steps + 1);
  card_.resize(card_steps + 1);
  Doubles logarithms;
  for (std::size_t left = 0; left <= card_steps; ++left) {
    ways_[left].values.fill(1);
    for (auto size = shares_.begin(); size != shares_.end() && size->steps <= left; ++size) {
      add_product(ways_[left], size->weight, ways_[left - size->steps]);
    }
    logarithms = ways_[left];
    take_logarithm(logarithms);
    store(card_[left], logarithms, static_cast<double>(left) / card_steps);
  }
  multiples_.front().weight = logarithms;
}

/// Z(k) = z(1) Z(k − 1) + Σ weight × Z(k − size).
void Fillings::count_whole(std::size_t cards) {
  log_whole_.resize(cards + 1);
  log_intact_.resize(cards + 1);
  whole_.resize(cards + 1);
  intact_.resize(cards + 1);
  for (std::size_t count = 1; count <= cards; ++count) {
    Doubles& sum = log_whole_[count] = log_whole_[count - 1];
    add_lanes(sum, multiples_.front().weight);
    log_intact_[count] = sum;
    for (const Size& size : std::span{multiples_}.subspan(1)) {
      if (const std::size_t taken = size.steps / card_steps; taken <= count) {
        log_add_product(sum, size.weight, log_whole_[count - taken]);
        log_intact_[count] = taken < count ? sum : log_intact_[count];
      }
    }
    store(whole_[count], sum, static_cast<double>(count));
    store(intact_[count], log_intact_[count], static_cast<double>(count));
  }
}

void Fillings::add_intake(TableUse use, std::span<double> intake) const {
  spread_whole(use, intake);
  spread_card(use, intake);
}

/// Follows `count_whole` backwards. Cards that are filled singly go to `use.card`.
void Fillings::spread_whole(TableUse& use, std::span<double> intake) const {
  std::vector<Doubles> taken_of(multiples_.size());
  for (std::size_t count = cards(); count > 0; --count) {
    for (std::size_t index = 0; index < multiples_.size(); ++index) {
      const std::size_t taken = multiples_[index].steps / card_steps;
      const auto spread = [&](const Doubles& used, const Doubles& all) {
        Doubles nodes = used;
        take_part(nodes, multiples_[index].weight, log_whole_[count - taken], all);
        add_lanes(taken_of[index], nodes);
        add_lanes(use.whole[count - taken], nodes);
      };
      if (taken <= count) {
        spread(use.whole[count], log_whole_[count]);
      }
      if (taken < count || taken == 1) {
        spread(use.intact[count], log_intact_[count]);
      }
    }
  }
  add_lanes(use.card[card_steps], taken_of.front());
  for (std::size_t index = 1; index < multiples_.size(); ++index) {
    for (const Piece* piece : multiples_[index].pieces) {
      Doubles taken = taken_of[index];
      take_part(taken, piece->weight, {}, multiples_[index].weight);
      intake[piece->shape] += total(taken);
    }
  }
}

/// Follows `count_card` backwards.
void Fillings::spread_card(TableUse& use, std::span<double> intake) const {
  std::vector<Doubles>& by_ways = use.card;  // The derivative by z(r), once divided by it.
  for (std::size_t left = 0; left <= card_steps; ++left) {
    each_lane([&](std::size_t lane) { by_ways[left][lane] /= ways_[left][lane]; });
  }
  std::vector<Doubles> by_weight(shares_.size());
  for (std::size_t left = card_steps; left > 0; --left) {
    for (std::size_t index = 0; index < shares_.size() && shares_[index].steps <= left; ++index) {
      const std::size_t rest = left - shares_[index].steps;
      add_product(by_ways[rest], by_ways[left], shares_[index].weight);
      add_product(by_weight[index], by_ways[left], ways_[rest]);
    }
  }
  for (std::size_t index = 0; index < shares_.size(); ++index) {
    for (const Piece* piece : shares_[index].pieces) {
      Doubles taken;
      add_product(taken, by_weight[index], piece->weight);
      intake[piece->shape] += total(taken);
    }
  }
}

}  // namespace weir
