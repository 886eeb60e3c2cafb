// A node's worth: the logarithm of the weighted number of ways in which the shapes of a price list
// could finish filling it. docs/packing.md has the reasons.
#pragma once

#include <absl/container/inlined_vector.h>

#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/packing/fillings.hpp"
#include "core/packing/room.hpp"

namespace weir {

/// Tables are made when a model is first met, so one object serves one thread. Every worth is less
/// `card_worth` for each free card, which makes it a small number that says what will be wasted.
class Worth {
 public:
  class Appraisal;

  explicit Worth(std::shared_ptr<const PriceList> prices);

  /// For each shape, how many of it these nodes are expected to take.
  [[nodiscard]] std::vector<double> intake(std::span<const Rooms> fleet) const;

 private:
  /// The models that the same shapes run on.
  struct Family {
    std::size_t number = 0;
    std::vector<std::size_t> shapes;  // By their size.
    std::vector<Fillings> tables;     // One a grid.
  };
  struct Model {
    CardKind kind = CardKind::gpu;
    std::string name;
    Family* family = nullptr;
  };

  const Family& family_of(const Bank& bank) const;
  Family& find_family(const Bank& bank) const;
  /// Visits the shapes that would take all of a node, and really fit in it.
  template <typename Visit>
  void each_whole_node_shape(const Family& family, std::size_t cards, const HostAmounts& host,
                             Visit visit) const;

  std::shared_ptr<const PriceList> prices_;
  std::vector<double> log_weights_;
  std::vector<std::vector<Piece>> pieces_;  // For each grid in use, one a shape.
  mutable std::list<Family> families_;
  mutable std::vector<Model> models_;
};

/// One room's worth, as it is and after a bite.
class Worth::Appraisal {
 public:
  /// Both outlive it.
  Appraisal(const Worth& worth, const Room& room);

  [[nodiscard]] double after(const Bite& bite) const;
  [[nodiscard]] double now() const { return after({}); }

 private:
  friend class Worth;

  [[nodiscard]] bool intact(const Bite& bite) const;
  /// The worth in each lane of one grid, without the shapes that take the whole node.
  float sum_lanes(std::size_t grid, const Bite& bite, PerLane<float>& lanes) const;
  [[nodiscard]] double with_whole_node_shapes(double worth, const HostAmounts& host) const;

  const Worth& worth_;
  const Room& room_;
  absl::InlinedVector<const Family*, 1> families_;  // Of its banks.
};

}  // namespace weir
