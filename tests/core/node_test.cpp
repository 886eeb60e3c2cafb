// When a node wakes its cards, and that not waking them changes nothing.
#include <boost/test/unit_test.hpp>

#include <random>

#include "core/node/node.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

/// A node with its cards, wired as the actors wire them.
struct WiredNode {
  WiredNode() { node.describe(std::make_shared<NodeSpec>(gpu_node("n1", 8))); }

  /// Returns how many cards were woken.
  std::size_t observe(Duration time, const std::vector<double>& utilization) {
    Sample sample{.node = "n1"};
    for (const double value : utilization) {
      sample.cards.push_back({"gpu" + std::to_string(sample.cards.size()), value, true});
    }
    const std::vector<CardWork> work = node.observe({{&sample, at(time)}}, {});
    for (const CardWork& woken : work) {
      node.absorb(woken.card, cards.at(woken.card).observe(woken.observations, {}));
    }
    for (const auto& [card, value] : node.take_report().card_utilization) {
      published.at(card) = value;
    }
    return work.size();
  }

  Node node;
  std::array<Card, 8> cards;
  std::array<double, 8> published{};
};

BOOST_AUTO_TEST_SUITE(node)

BOOST_AUTO_TEST_CASE(only_a_changed_or_unsettled_card_is_woken) {
  WiredNode wired;
  std::vector<double> utilization(8, 0.5);
  BOOST_TEST(wired.observe(0s, utilization) == 8);
  BOOST_TEST(wired.observe(1s, utilization) == 0);
  utilization[3] = 0.6;
  BOOST_TEST(wired.observe(2s, utilization) == 1);
  BOOST_TEST(wired.observe(3s, utilization) == 1);
  BOOST_TEST(wired.observe(60s, utilization) == 1);
  BOOST_TEST(wired.observe(61s, utilization) == 0);
  BOOST_TEST(wired.published[3] == 0.6);
}

BOOST_AUTO_TEST_CASE(sleeping_card_ends_up_as_one_told_everything) {
  std::mt19937 random(1);
  WiredNode wired;
  Gauge always_told;
  double value = 0.5;
  for (int second = 0; second < 2000; ++second) {
    if (random() % 30 == 0) {
      value = static_cast<double>(3 + random() % 8) / 10;
    }
    wired.observe(second * 1s, {value});
    always_told.observe(at(second * 1s), value, 1, {});
    BOOST_REQUIRE_SMALL(wired.published[0] - std::min(always_told.expected(), 1.0), 0.02);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
