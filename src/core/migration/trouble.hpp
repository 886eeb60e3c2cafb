// Whether a running task is outside its limits, or is about to be, and which link is to blame.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/cluster/state.hpp"

namespace weir {

/// Load that is taken off a link.
struct Shed {
  BitsPerSecond traffic;
  BitsPerSecond booked;

  Shed operator+(Shed other) const { return {traffic + other.traffic, booked + other.booked}; }
};

/// What tasks meet on one link.
struct Service {
  Duration delay{};
  double loss = 0;
  bool overloaded = false;  // Foreign traffic leaves it unable to carry its bookings.
};

/// One link at one moment, from which its service with less load can be estimated.
struct LinkLoad {
  BitsPerSecond usable;  // The rate, less the overhead.
  BitsPerSecond booked;
  LinkLevel level;
  Duration floor{};  // The delay that no load explains.

  [[nodiscard]] Service without(Shed shed) const;
};

enum class Horizon : std::uint8_t { now, soon };

/// A task in trouble, and what the link to blame would have to give it.
struct Trouble {
  enum class Kind : std::uint8_t { throughput, delay, loss };

  Kind kind = Kind::throughput;
  LinkKey link;
  Service path;     // Summed along the path at fault.
  Service allowed;  // The most that the link may add, given the rest of that path.

  [[nodiscard]] bool cured_by(const Service& service) const {
    return service.delay <= allowed.delay && service.loss <= allowed.loss &&
           (allowed.overloaded || !service.overloaded);
  }
};

/// Judges by measurements, never by effective capacity: a task's own load lowers that, and would
/// move it for ever. Load that is already leaving a link counts as gone. It caches what it has
/// read, so make a new one after a change.
class Examiner {
 public:
  Examiner(const ClusterState& state, Horizon horizon) : state_(state), horizon_(horizon) {}

  /// None for a task that is not running, is migrating, or is on a stale link.
  std::optional<Trouble> examine(const Booking& booking);
  /// The same for any booking, as if its task ran there.
  std::optional<Trouble> examine_place(const Booking& booking);
  bool on_stale_link(const Booking& booking);
  /// The link's service if `more` left it too.
  Service service(const LinkKey& link, Shed more = {});
  /// "its delay is 8ms, over its limit of 5ms, most of it on link eth0 of n1".
  std::string describe(const Booking& booking, const Trouble& trouble);

  [[nodiscard]] Shed load_of(const Booking& booking) const;

 private:
  struct Known {
    LinkLoad load;
    Shed leaving;
    Service service;
    bool stale = false;
  };

  const Known& known(const LinkKey& link);
  [[nodiscard]] Shed leaving(const LinkKey& link, const LinkOutlook& outlook) const;
  std::optional<Trouble> examine_path(const Booking& booking, const Path& path);

  const ClusterState& state_;
  Horizon horizon_;
  std::map<LinkKey, Known> links_;
};

}  // namespace weir
