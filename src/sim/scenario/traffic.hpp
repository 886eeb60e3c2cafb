// What a seed decides before any scheduler has a say: arrivals, demand and foreign traffic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/scenario/scenario.hpp"

namespace weir::scenario {

double factor_at(const Trend& trend, double time);
/// No `factor_at` is higher.
double highest_factor(const Trend& trend);

/// The random part of a shape, for one task or one source of traffic.
class Flutter {
 public:
  /// The shape must outlive it.
  Flutter(const Shape& shape, const PortableRandom& random, double start);

  /// The factor for the step from `time`, which must not fall from call to call.
  double next(double time, double length);

 private:
  double draw_level();
  void draw_burst(double after);

  const Shape* shape_;
  PortableRandom random_;
  double knot_time_;
  double level_ = 1;
  double next_level_ = 1;
  double burst_start_ = 0;
  double burst_end_ = 0;
};

/// A task wants to run from `start` to `end`, whether or not it is given a place.
struct Arrival {
  double start = 0;
  double end = 0;
  std::size_t workload = 0;

  bool operator==(const Arrival&) const = default;
};

/// In the order of their starts. Those at 0 are the tasks that a fleet long in use would hold.
std::vector<Arrival> draw_arrivals(const Scenario& scenario, std::uint64_t seed);

class ForeignTraffic {
 public:
  /// The scenario must outlive it.
  ForeignTraffic(const Scenario& scenario, std::uint64_t seed);

  /// Adds the rates of the step from `time` to `load`, which is indexed by link.
  void add(double time, double length, std::span<double> load);

 private:
  struct Source {
    const Background* background;
    Flutter flutter;
    PortableRandom random;
    std::size_t from = 0;  // These two index the background's links.
    std::size_t to = 0;
    double moved = 0;
    double ramp = 0;
    double next_move = 0;

    void roam(double time);
  };

  std::vector<Source> sources_;
};

}  // namespace weir::scenario
