// The mix, the worth of a node and its prices, against sums that are worked out the slow way.
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "core/model/portable_math.hpp"
#include "core/packing/fragmentation.hpp"
#include "core/packing/refit.hpp"
#include "core/packing/worth.hpp"

namespace weir::test {
namespace {

const std::string any_model = "A10";

Shape shape(std::int64_t cards, std::int64_t cores = 0, std::int64_t gigabits = 0) {
  return {.cards = {cards}, .host = {{cores * 1000}, {}, {gigabits * 1'000'000'000}}};
}

Room room(std::size_t cards, std::size_t whole, std::initializer_list<std::int16_t> shares,
          std::int64_t cores, std::int64_t gigabits = 100) {
  return {shape(0, cores, gigabits).host, {{CardKind::gpu, &any_model, cards, whole, shares}}};
}

std::shared_ptr<PriceList> price_list(std::vector<PricedShape> shapes) {
  std::ranges::sort(shapes, {}, &PricedShape::shape);
  return std::make_shared<PriceList>(PriceList{std::move(shapes), shape(0, 10, 10).host});
}

double worth_of(const std::shared_ptr<PriceList>& prices, const Room& left) {
  const Worth worth(prices);
  return Worth::Appraisal(worth, left).now();
}

double part_of(const Mix& mix, const Shape& wanted) {
  double all = 0;
  double its = 0;
  for (const PricedShape& entry : mix.shapes()) {
    all += entry.arrivals;
    its += entry.shape == wanted ? entry.arrivals : 0;
  }
  return its / all;
}

BOOST_AUTO_TEST_SUITE(packing)

BOOST_AUTO_TEST_CASE(portable_functions_agree_with_the_library) {
  for (int step = -6999; step < 7000; step += 13) {
    const double power = step / 10.0;
    BOOST_TEST(std::abs((portable::exp(power) / std::exp(power)) - 1) < 1e-11);
    BOOST_TEST(std::abs(portable::log(std::exp(power)) - power) < 1e-11);
  }
  BOOST_TEST(portable::exp(-1e9) == 0);
  BOOST_TEST(portable::log_add(5000, -5000) == 5000);
}

BOOST_AUTO_TEST_CASE(worth_counts_the_ways_to_fill_a_card) {
  // With no host resources the free lane is the least. 0.7 takes nothing, 0.3, 0.4, 0.3 twice, or
  // one of each in either order.
  const auto prices = price_list({{shape(300), 1, -30}, {shape(400), 3, -45}});
  const double small = 0.25 * std::exp((0.3 * card_worth) - 30);
  const double large = 0.75 * std::exp((0.4 * card_worth) - 45);
  const double ways = 1 + small + large + (small * small) + (2 * small * large);
  BOOST_TEST(worth_of(prices, room(1, 0, {705}, 64)) == std::log(ways) - (0.705 * card_worth),
             boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_bite_is_worth_what_it_leaves) {
  const auto prices = price_list({{shape(300, 2), 4}, {shape(1000, 12), 3}, {shape(2000, 8), 1}});
  const Worth worth(prices);
  const Room before = room(8, 3, {400, 700}, 50);
  const Worth::Appraisal appraisal(worth, before);
  const HostAmounts host = shape(0, 2).host;
  const auto close = boost::test_tools::tolerance(1e-5);
  BOOST_TEST(
      appraisal.after({host, 0, 0, {700}, {400}}) == worth_of(prices, room(8, 3, {400, 400}, 48)),
      close);
  BOOST_TEST(
      appraisal.after({host, 0, 1, {}, {700}}) == worth_of(prices, room(8, 2, {400, 700, 700}, 48)),
      close);
  BOOST_TEST(appraisal.after({host, 0, 2}) == worth_of(prices, room(8, 1, {400, 700}, 48)), close);
}

BOOST_AUTO_TEST_CASE(a_card_without_cpu_or_bandwidth_is_wasted) {
  const auto prices = price_list({{shape(1000, 10, 10), 1}});
  const double ample = worth_of(prices, room(8, 4, {}, 40, 40));
  BOOST_TEST(std::abs(ample) < 1);
  for (const Room& scarce : {room(8, 4, {}, 20, 40), room(8, 4, {}, 40, 20)}) {
    BOOST_TEST(worth_of(prices, scarce) / card_worth == -2, boost::test_tools::tolerance(0.15));
  }
}

BOOST_AUTO_TEST_CASE(a_whole_node_shape_counts_only_where_it_fits) {
  for (const std::int64_t cards : {8, 16, 256}) {
    const auto prices = price_list({{shape(1000 * cards, 100), 1}});
    const auto count = static_cast<std::size_t>(cards);
    BOOST_TEST(std::abs(worth_of(prices, room(count, count, {}, 100))) < 1e-3);
    BOOST_TEST(worth_of(prices, room(count, count, {}, 99)) ==
               -card_worth * static_cast<double>(cards));
  }
}

BOOST_AUTO_TEST_CASE(intake_is_the_slope_of_the_worth) {
  const auto prices = price_list({{shape(250, 1), 5, 0.5},
                                  {shape(500, 3, 4), 2, -1},
                                  {shape(1000, 8), 4},
                                  {shape(2000, 9), 1, 6},
                                  {shape(4000, 30), 1, 12}});
  const std::vector<Rooms> fleet{{room(4, 4, {}, 64), {}, 3},
                                 {room(16, 13, {750}, 400), {}, 2},
                                 {room(8, 3, {500, 250}, 9, 20), {}, 5}};
  const auto total = [&] {
    double sum = 0;
    for (const Rooms& rooms : fleet) {
      sum += static_cast<double>(rooms.nodes) * worth_of(prices, rooms.free);
    }
    return sum;
  };
  const std::vector<double> intake = Worth(prices).intake(fleet);
  for (std::size_t index = 0; index < intake.size(); ++index) {
    constexpr double step = 0.02;
    double& price = prices->shapes[index].price;
    price += step;
    const double above = total();
    price -= 2 * step;
    const double slope = (above - total()) / (2 * step);
    price += step;
    BOOST_TEST(intake[index] > 0.1);
    BOOST_TEST(intake[index] == slope, boost::test_tools::tolerance(0.03));
  }
}

BOOST_AUTO_TEST_CASE(refits_bring_the_intake_into_proportion_with_the_arrivals) {
  Mix mix;
  mix.add(shape(250, 2), 60, 1);
  mix.add(shape(750, 4), 20, 1);
  mix.add(shape(2000, 8), 10, 1);
  mix.add(shape(9000, 8), 10, 1);  // No node could take it.
  const Room empty = room(8, 8, {}, 80);
  const std::vector<Rooms> fleet{{empty, empty.host, 100}};
  const auto prices = std::make_shared<PriceList>();
  for (int count = 0; count < 10; ++count) {
    *prices = refit(*prices, mix, fleet, 12);
  }
  BOOST_REQUIRE(prices->shapes.size() == 4U);  // With the one whole card that is always expected.
  const std::vector<double> intake = Worth(prices).intake(fleet);
  for (std::size_t index = 0; index < intake.size(); ++index) {
    // 51 cards have arrived, and there are 800.
    BOOST_TEST(intake[index] / prices->shapes[index].arrivals == 800.0 / 51,
               boost::test_tools::tolerance(0.05));
  }
}

BOOST_AUTO_TEST_CASE(the_mix_forgets_and_one_job_cannot_swamp_it) {
  Mix mix;
  const auto add = [&](const Shape& one, int times) {
    for (int count = 0; count < times; ++count) {
      mix.add(one, 1, 10);
    }
  };
  add(shape(500), 50'000);
  mix.add(shape(8000), 100'000, 10);
  BOOST_TEST(part_of(mix, shape(8000)) < 0.1);
  add(shape(1000), 5000);
  BOOST_TEST(part_of(mix, shape(1000)) > 0.9);
  add(shape(1000), 20'000);
  BOOST_TEST(mix.shapes().size() == 1U);
}

BOOST_AUTO_TEST_CASE(thousands_of_shapes_are_counted_as_their_neighbours) {
  Mix mix;
  for (std::int64_t count = 0; count < 6000; ++count) {
    mix.add({.cards = {count % 3 == 0 ? 1000 : 250}, .host = {{4000 + count}}}, 1, 100'000);
  }
  BOOST_TEST(mix.shapes().size() == Mix::most_shapes);
  double whole = 0;
  for (const PricedShape& entry : mix.shapes()) {
    whole += entry.shape.cards == whole_card ? entry.arrivals : 0;
  }
  BOOST_TEST(whole == 2000);
}

BOOST_AUTO_TEST_CASE(fragmentation_is_what_a_typical_task_could_not_use) {
  Mix mix;
  mix.add(shape(500, 4), 48, 1);
  mix.add(shape(2000, 4), 24, 1);
  mix.add(shape(300, 32), 24, 1);
  mix.add(shape(100), 4, 1);  // Not among the commonest 95%.
  const PriceList typical = typical_shapes(mix);
  const Room left = room(4, 1, {250, 750}, 16);
  // Half cannot use the 0.25; a quarter lacks a second card, and a quarter CPU.
  BOOST_TEST(fragmentation(typical, left, {}) == (0.5 * 0.25) + (0.5 * 2));
  BOOST_TEST(fragmentation(typical, left, {{}, 0, 0, {750}, {250}}) == (0.5 * 0.5) + (0.5 * 1.5));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
