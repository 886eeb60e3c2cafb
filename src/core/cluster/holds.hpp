// The holds in a cluster's ledger, indexed by the nodes and the links that they keep room on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/model/effect.hpp"

namespace weir {

/// Bookings are numbered as they are made.
using BookingId = std::uint64_t;

struct HeldRoom {
  std::shared_ptr<const JobSpec> job;
  Hold hold;
  std::vector<BookingId> awaited;  // Sorted. Some may have ended.

  WEIR_FIELDS(job, hold, awaited)
};

class Holds {
 public:
  /// For each job, which of its hold's places.
  using Places = std::map<JobKey, std::vector<std::size_t>>;

  /// With no places, it ends the job's hold.
  void set(const JobKey& job, HeldRoom room);

  [[nodiscard]] const std::map<JobKey, HeldRoom>& all() const { return rooms_; }
  // Null where there are none.
  [[nodiscard]] const Places* on_node(const std::string& node) const;
  [[nodiscard]] const Places* on_shared_link(const std::string& link) const;
  [[nodiscard]] const std::vector<JobKey>* awaiting(BookingId booking) const;

  WEIR_FIELDS(rooms_)
  void reindex();

 private:
  void index(const JobKey& job, const HeldRoom& room);
  void unindex(const JobKey& job, const HeldRoom& room);

  std::map<JobKey, HeldRoom> rooms_;
  std::map<std::string, Places> nodes_;
  std::map<std::string, Places> shared_links_;
  std::map<BookingId, std::vector<JobKey>> awaiting_;
};

}  // namespace weir
