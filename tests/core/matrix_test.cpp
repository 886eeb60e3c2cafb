// The capacity matrix: its ranking, how little work it does, its bound, and plugging into it.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <random>

#include "core/matrix/matrix.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

/// A thousand nodes behind one rack link.
struct Rack {
  explicit Rack(Evaluator evaluator = Evaluator(Policy{}),
                std::optional<std::size_t> cell_limit = std::nullopt)
      : matrix(std::move(evaluator), cell_limit) {
    book_rack({});
    for (NodeId node = 1; node <= 1000; ++node) {
      matrix.set_node(node, state(Milli{64'000}));
    }
  }

  [[nodiscard]] NodeState state(Milli free_cpu) const {
    return {.profile = profile,
            .free = {free_cpu},
            .cards = std::vector(2, CardRow{.free_share = whole_card}),
            .own_links = {{LinkStatus::up, gigabits(25)}}};
  }

  void make_distinct() {
    for (NodeId node = 1; node <= 1000; ++node) {
      matrix.set_node(node, state(Milli{60'000 + node}));
    }
  }

  void book_rack(BitsPerSecond booked) {
    matrix.set_shared_link("rack", {LinkStatus::up, gigabits(800), booked});
  }

  std::uint64_t work_to_refresh(const Demand& demand) {
    const std::uint64_t before = matrix.evaluations();
    matrix.refresh(demand);
    return matrix.evaluations() - before;
  }

  std::shared_ptr<const NodeProfile> profile =
      std::make_shared<NodeProfile>(make_profile(gpu_node("any", 2)));
  CapacityMatrix matrix;
};

BOOST_AUTO_TEST_SUITE(matrix)

BOOST_AUTO_TEST_CASE(column_ranks_as_a_sort_would) {
  std::mt19937 random(7);
  Column column;
  std::vector<Cell> cells(70);
  for (int round = 0; round < 1500; ++round) {
    const Slot slot = random() % cells.size();
    Cell cell{static_cast<double>(random() % 5), slot + 1, 1 + static_cast<NodeId>(random() % 3)};
    if (random() % 3 == 0) {
      cell.obstacle = random() % 2 == 0 ? Obstacle::cpu : Obstacle::congested;
    }
    column.set(slot, cells[slot] = random() % 5 == 0 ? Cell{} : cell);

    std::vector<Cell> sorted = cells;
    std::erase(sorted, Cell{});
    std::ranges::sort(sorted, {}, [](const Cell& one) {
      return std::tuple{one.obstacle.has_value(), one.obstacle == Obstacle::cpu, -one.value,
                        one.leader};
    });
    std::vector<Cell> ranked;
    column.walk_offers([&](Slot offer) {
      ranked.push_back(column.at(offer));
      return true;
    });
    BOOST_REQUIRE_EQUAL(ranked.size(),
                        std::ranges::count(sorted, std::optional<Obstacle>{}, &Cell::obstacle));
    if (const auto refusal = column.nearest_refusal()) {
      ranked.push_back(column.at(*refusal));
    }
    BOOST_REQUIRE(std::equal(ranked.begin(), ranked.end(), sorted.begin()));
  }
}

BOOST_AUTO_TEST_CASE(like_nodes_share_a_cell_and_only_dirty_ones_are_worked_out) {
  Rack rack;
  const Demand demand = demand_for({1000}, whole_card);
  BOOST_TEST(rack.work_to_refresh(demand) == 1);
  rack.make_distinct();
  BOOST_TEST(rack.work_to_refresh(demand) == 1000);
  BOOST_TEST(rack.work_to_refresh(demand) == 0);
  for (const std::int64_t cpu : {500, 400, 300}) {
    rack.matrix.set_node(7, rack.state({cpu}));
  }
  BOOST_TEST(rack.work_to_refresh(demand) == 1);
  BOOST_TEST(rack.matrix.refresh(demand).column.tally()[static_cast<std::size_t>(Obstacle::cpu)] ==
             1);
}

BOOST_AUTO_TEST_CASE(one_booking_does_not_dirty_a_rack) {
  Rack rack;
  rack.make_distinct();
  const Demand demand = demand_for({}, whole_card, gigabits(5));
  rack.matrix.refresh(demand);
  rack.book_rack(gigabits(99));
  BOOST_TEST(rack.work_to_refresh(demand) == 0);
  rack.book_rack(gigabits(100));
  BOOST_TEST(rack.work_to_refresh(demand) == 1000);
}

BOOST_AUTO_TEST_CASE(class_that_uses_no_link_ignores_shared_links) {
  Rack rack;
  const Demand demand = demand_for({}, whole_card);
  rack.matrix.refresh(demand);
  rack.book_rack(gigabits(400));
  BOOST_TEST(rack.work_to_refresh(demand) == 0);
}

BOOST_AUTO_TEST_CASE(cells_are_a_bounded_cache_that_keeps_what_was_used_last) {
  Rack rack(Evaluator(Policy{}), std::size_t{4} * 1024);
  rack.make_distinct();
  const Demand busy = demand_for({}, whole_card);
  for (std::int64_t cpu = 1; cpu <= 10; ++cpu) {
    rack.matrix.refresh(busy);
    rack.matrix.refresh(demand_for({cpu}, whole_card));
  }
  BOOST_TEST(rack.matrix.columns() == 4);
  BOOST_TEST(rack.work_to_refresh(busy) == 0);
  BOOST_TEST(rack.work_to_refresh(demand_for({1}, whole_card)) == 1000);
}

BOOST_AUTO_TEST_CASE(cached_columns_are_dropped_as_the_groups_grow) {
  Rack rack(Evaluator(Policy{}), std::size_t{4} * 1024);
  for (std::int64_t cpu = 1; cpu <= 10; ++cpu) {
    rack.matrix.refresh(demand_for({cpu}, whole_card));
  }
  rack.make_distinct();
  for (std::int64_t cpu = 1; cpu <= 4; ++cpu) {
    rack.matrix.refresh(demand_for({cpu}, whole_card));
  }
  BOOST_TEST(rack.matrix.columns() == 4);
}

BOOST_AUTO_TEST_CASE(a_shortlist_works_out_only_the_groups_that_have_room) {
  Rack rack;
  rack.make_distinct();
  const Demand demand = demand_for({60'991}, whole_card);
  int offers = 0;
  rack.matrix.shortlist(demand).column.walk_offers([&](Slot) { return ++offers > 0; });
  BOOST_TEST(offers == 10);
  BOOST_TEST(rack.matrix.evaluations() == 10U);
}

BOOST_AUTO_TEST_CASE(new_scores_leave_the_refusals_as_they_are) {
  Rack rack;
  rack.make_distinct();
  const Demand demand = demand_for({60'991}, whole_card);
  rack.matrix.refresh(demand);
  rack.matrix.set_scores(Evaluator(Policy{.placement = {.policy = "least-allocated"}}));
  BOOST_TEST(rack.work_to_refresh(demand) == 10);
}

BOOST_AUTO_TEST_CASE(comparison_with_a_rebuild_finds_a_missed_change) {
  Rack missed;
  Rack rebuilt;
  missed.matrix.refresh(demand_for({1000}, whole_card));
  BOOST_TEST(missed.matrix.differences_from(rebuilt.matrix).empty());
  rebuilt.matrix.set_node(7, rebuilt.state({10}));
  BOOST_TEST(!missed.matrix.differences_from(rebuilt.matrix).empty());
}

BOOST_AUTO_TEST_CASE(filters_and_scores_plug_in) {
  struct EvenCpuOnly final : Filter {
    [[nodiscard]] Verdict check_node(const Request&, const NodeView& node) const override {
      return node.state.free.cpu.count % 2 == 0 ? Verdict{} : Refusal{Obstacle::cpu};
    }
  };
  struct NearMiddle final : Score {
    [[nodiscard]] std::string_view name() const override { return "middle"; }
    [[nodiscard]] double rate_node(const Request&, const NodeView& node) const override {
      return -std::abs(node.state.free.cpu.real() - 60'501.2);
    }
  };
  Plugins plugins{make_filters({})};
  plugins.filters.push_back(std::make_unique<EvenCpuOnly>());
  plugins.scores.push_back(std::make_unique<NearMiddle>());
  Rack rack(Evaluator(std::move(plugins), 0));
  rack.make_distinct();

  std::vector<NodeId> best;
  const Column& column = rack.matrix.refresh(demand_for({}, whole_card)).column;
  column.walk_offers([&](Slot slot) {
    best.push_back(column.at(slot).leader);
    return best.size() < 3;
  });
  BOOST_TEST(best == (std::vector<NodeId>{502, 500, 504}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
