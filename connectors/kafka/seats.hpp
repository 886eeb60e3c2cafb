// What this process's shards and the group have told each other. It does no I/O.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "runtime/ports.hpp"

namespace weir::kafka {

/// A shard is known to the group by the name of its journal topic.
using Journals = std::set<std::string>;

/// Safe from any thread.
class Seats {
 public:
  /// All begin as restoring.
  Seats(const Journals& journals, const Clock& clock);

  // What a shard says and asks.

  void restoring(const std::string& journal);
  /// Asking shows that the shard is ready to be owned.
  bool held(const std::string& journal);
  void doubt(const std::string& journal);
  void withdraw(const std::string& journal);

  // What the group's thread says and asks.

  /// No join that was sent before this will bring an assignment.
  void joining();
  void assign(const Journals& journals);
  /// Nothing is held from then on, unless this is called again: the process may have been frozen.
  void vouch_until(Duration steady);

  [[nodiscard]] Journals offered() const;
  [[nodiscard]] bool any_restoring() const;
  [[nodiscard]] bool any_assigned() const;
  /// Whether a shard that is assigned waits for a join that began after its doubt.
  [[nodiscard]] bool any_doubted() const;

 private:
  enum class Stage : std::uint8_t { restoring, offered, withdrawn };
  enum class Trust : std::uint8_t { doubted, asked, confirmed };

  struct Seat {
    Stage stage = Stage::restoring;
    Trust trust = Trust::doubted;
    bool assigned = false;
  };

  template <typename Test>
  [[nodiscard]] bool any(Test test) const;

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::map<std::string, Seat> seats_;
  Duration vouched_until_ = Duration::min();
};

class GroupMandate final : public Mandate {
 public:
  GroupMandate(Seats& seats, std::string journal) : seats_(seats), journal_(std::move(journal)) {}

  [[nodiscard]] bool held() const override { return seats_.held(journal_); }
  void doubt() override { seats_.doubt(journal_); }

 private:
  Seats& seats_;
  std::string journal_;
};

}  // namespace weir::kafka
