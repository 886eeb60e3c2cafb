#include "chargeback/meter.hpp"

#include <algorithm>
#include <utility>

namespace weir::chargeback {
namespace {

/// Puts "/a/b" before "/a-b", and so next to "/a".
bool in_tree_order(const Charge& left, const Charge& right) {
  const auto rank = [](char letter) {
    return letter == '/' ? -1 : int{static_cast<unsigned char>(letter)};
  };
  return std::ranges::lexicographical_compare(left.pool, right.pool, {}, rank, rank);
}

}  // namespace

Use Meter::Gauge::read(Duration now) const {
  const Sum own = std::min(level, reserved);
  const std::int64_t elapsed = (now - since).count();
  return {before.own + (own * elapsed), before.borrowed + ((level - own) * elapsed)};
}

void Meter::Gauge::set(Duration now, Sum new_level, Sum new_reserved) {
  *this = {new_level, new_reserved, now, read(now)};
}

/// Work may change its payer, so all of it is taken off and booked again.
void Meter::set_reservations(Reservations reservations) {
  if (reservations == reservations_) {
    return;
  }
  for (const auto& [pool, amounts] : booked_) {
    charge(pool, amounts, -1);
  }
  reservations_ = std::move(reservations);
  for (const auto& [pool, amounts] : booked_) {
    charge(pool, amounts, 1);
  }
}

void Meter::book(std::string_view pool, const Amounts& task, std::int64_t tasks) {
  const auto booked = booked_.try_emplace(std::string(pool == "/" ? "" : pool)).first;
  add(booked->second, task, tasks);
  charge(booked->first, task, tasks);
  if (booked->second.empty()) {
    booked_.erase(booked);
  }
}

void Meter::charge(std::string_view pool, const Amounts& task, std::int64_t tasks) {
  const std::string_view payer = reservations_.payer(pool);
  for (std::string_view path = payer;; path = parent_pool(path)) {
    auto& accounts = accounts_[std::string(path)];
    for (const auto& [resource, amount] : task) {
      auto& [direct, subtree] = accounts[resource];
      const Sum change = amount * tasks;
      subtree.set(clock_, subtree.level + change, reservations_.of_subtree(path, resource));
      if (path == payer) {
        direct.set(clock_, direct.level + change, reservations_.of_pool(path, resource));
      }
    }
    if (path.empty()) {
      break;
    }
  }
}

std::vector<Charge> Meter::charges() const {
  std::vector<Charge> charges;
  for (const auto& [pool, accounts] : accounts_) {
    for (const auto& [resource, account] : accounts) {
      if (const Use subtree = account.subtree.read(clock_); subtree.total() > 0) {
        charges.push_back(
            {pool.empty() ? "/" : pool, resource, account.direct.read(clock_), subtree});
      }
    }
  }
  std::ranges::stable_sort(charges, in_tree_order);
  return charges;
}

}  // namespace weir::chargeback
