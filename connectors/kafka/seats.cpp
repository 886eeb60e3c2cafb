#include "connectors/kafka/seats.hpp"

#include <algorithm>

namespace weir::kafka {

Seats::Seats(const Journals& journals, const Clock& clock) : clock_(clock) {
  for (const std::string& journal : journals) {
    seats_.try_emplace(journal);
  }
}

void Seats::restoring(const std::string& journal) {
  const std::scoped_lock lock{mutex_};
  seats_.at(journal).stage = Stage::restoring;
}

bool Seats::held(const std::string& journal) {
  const std::scoped_lock lock{mutex_};
  Seat& seat = seats_.at(journal);
  seat.stage = Stage::offered;
  return seat.assigned && seat.trust == Trust::confirmed && clock_.steady() < vouched_until_;
}

void Seats::doubt(const std::string& journal) {
  const std::scoped_lock lock{mutex_};
  seats_.at(journal).trust = Trust::doubted;
}

void Seats::withdraw(const std::string& journal) {
  const std::scoped_lock lock{mutex_};
  Seat& seat = seats_.at(journal);
  seat.stage = Stage::withdrawn;
  seat.trust = Trust::doubted;
}

void Seats::joining() {
  const std::scoped_lock lock{mutex_};
  for (auto& [journal, seat] : seats_) {
    if (seat.trust == Trust::doubted) {
      seat.trust = Trust::asked;
    }
  }
}

void Seats::assign(const Journals& journals) {
  const std::scoped_lock lock{mutex_};
  for (auto& [journal, seat] : seats_) {
    seat.assigned = journals.contains(journal);
    if (seat.assigned && seat.trust == Trust::asked) {
      seat.trust = Trust::confirmed;
    }
  }
}

void Seats::vouch_until(Duration steady) {
  const std::scoped_lock lock{mutex_};
  vouched_until_ = steady;
}

Journals Seats::offered() const {
  const std::scoped_lock lock{mutex_};
  Journals journals;
  for (const auto& [journal, seat] : seats_) {
    if (seat.stage == Stage::offered) {
      journals.insert(journal);
    }
  }
  return journals;
}

template <typename Test>
bool Seats::any(Test test) const {
  const std::scoped_lock lock{mutex_};
  return std::ranges::any_of(seats_, [&](const auto& entry) { return test(entry.second); });
}

bool Seats::any_restoring() const {
  return any([](const Seat& seat) { return seat.stage == Stage::restoring; });
}

bool Seats::any_assigned() const {
  return any([](const Seat& seat) { return seat.assigned; });
}

bool Seats::any_doubted() const {
  return any([](const Seat& seat) {
    return seat.assigned && seat.stage == Stage::offered && seat.trust == Trust::doubted;
  });
}

}  // namespace weir::kafka
