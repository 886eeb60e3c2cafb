// Integrates what pools use over time, and splits it at their reservations.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "chargeback/reservations.hpp"

namespace weir::chargeback {

/// In the units of `Amounts`, times microseconds. Whole numbers, so that ranges add up exactly.
struct Use {
  Sum own = 0;
  Sum borrowed = 0;

  [[nodiscard]] Sum total() const { return own + borrowed; }
  bool operator==(const Use&) const = default;
};

struct Charge {
  std::string pool;  // The root is "/".
  std::string resource;
  Use direct;   // By the jobs in the pool itself. Each task counts in one pool's `direct`.
  Use subtree;  // By those and all beneath, against the pool's whole reservation.

  bool operator==(const Charge&) const = default;
};

/// A change of use costs the depth of its pool, and the passing of time nothing.
class Meter {
 public:
  void set_reservations(Reservations reservations);
  /// `pool` is as the job names it. `tasks` is negative for those that end.
  void book(std::string_view pool, const Amounts& task, std::int64_t tasks);
  void run_for(Duration time) { clock_ += time; }

  /// By pool, each before those beneath it, and then by resource. None is all zero.
  [[nodiscard]] std::vector<Charge> charges() const;

 private:
  struct Gauge {
    Sum level = 0;
    Sum reserved = 0;
    Duration since{};
    Use before;

    [[nodiscard]] Use read(Duration now) const;
    void set(Duration now, Sum new_level, Sum new_reserved);
  };

  struct Account {
    Gauge direct;
    Gauge subtree;
  };

  void charge(std::string_view pool, const Amounts& task, std::int64_t tasks);

  Reservations reservations_;
  Duration clock_{};
  std::map<std::string, Amounts, std::less<>> booked_;  // By the name that the jobs gave.
  std::map<std::string, std::map<std::string, Account>> accounts_;  // By payer and resource.
};

}  // namespace weir::chargeback
