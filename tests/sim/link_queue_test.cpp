#include "sim/scenario/link_queue.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "sim/scenario/measures.hpp"

namespace weir::scenario {
BOOST_AUTO_TEST_SUITE(link_queue)

BOOST_AUTO_TEST_CASE(overload_fills_the_buffer_and_then_drops) {
  LinkQueue queue({.rate = 1000, .propagation = 0.5, .buffer = 1, .burst = 0});
  const LinkStep filling = queue.advance(1500, 1);
  BOOST_TEST(queue.backlog() == 500);
  BOOST_TEST(filling.sent == 1000);
  BOOST_TEST(filling.dropped == 0);
  BOOST_TEST(filling.delay == 0.5 + 0.25);

  // It is full after one of the two seconds.
  const LinkStep full = queue.advance(1500, 2);
  BOOST_TEST(queue.backlog() == 1000);
  BOOST_TEST(full.dropped == 250);
  BOOST_TEST(full.loss == 1.0 / 6);
  BOOST_TEST(full.waiting == (750 + 1000) / 2);

  const LinkStep draining = queue.advance(0, 2);
  BOOST_TEST(queue.backlog() == 0);
  BOOST_TEST(draining.sent == 500);
  BOOST_TEST(draining.waiting == 250);
  BOOST_TEST(queue.advance(0, 1).delay == 0.5);
}

BOOST_AUTO_TEST_CASE(bursts_queue_and_overflow_below_the_rate) {
  LinkQueue queue({.rate = 1000, .propagation = 0, .buffer = 1, .burst = 500});
  // The steepness is 2 × 500 × 1000 / (500 × 500) = 4, and 1 / (e^4 − 1) is 0.01865736.
  const LinkStep half = queue.advance(500, 1);
  BOOST_CHECK_CLOSE(half.delay, 0.25 - 0.01865736, 1e-4);
  BOOST_CHECK_CLOSE(half.dropped, 500 * 0.01865736, 1e-4);
  // With no drift every backlog is as likely as any other.
  const LinkStep level = queue.advance(1000, 1);
  BOOST_TEST(level.delay == 0.5);
  BOOST_TEST(level.dropped == 250);
}

BOOST_AUTO_TEST_CASE(the_mean_delay_is_that_of_bursts_queued_one_by_one) {
  PortableRandom random(1);
  constexpr int bursts = 200'000;
  double ahead = 0;  // In the seconds that one burst takes.
  double total = 0;
  for (int count = 0; count < bursts; ++count) {
    total += ahead;
    ahead = std::max(0.0, ahead + 1 - random.exponential(1 / 0.8));
  }
  LinkQueue queue({.rate = 1000, .propagation = 0, .buffer = 500, .burst = 1000});
  BOOST_CHECK_CLOSE(queue.advance(800, 1).delay, total / bursts, 5);
}

BOOST_AUTO_TEST_CASE(more_load_never_lowers_delay_or_loss) {
  LinkStep last;
  for (int thousandths = 0; thousandths <= 1200; ++thousandths) {
    const LinkStep step = LinkQueue({.rate = 1e11}).advance(1e8 * thousandths, 1);
    BOOST_REQUIRE_GE(step.delay, last.delay);
    BOOST_REQUIRE_GE(step.loss, last.loss * (1 - 1e-12));  // It is level just above the rate.
    last = step;
  }
  BOOST_CHECK_CLOSE(last.delay, 0.01, 2);
}

BOOST_AUTO_TEST_CASE(every_bit_is_sent_dropped_or_still_queued) {
  PortableRandom random(2);
  LinkQueue queue({.rate = 1000, .buffer = 2, .burst = 300});
  double offered = 0;
  double gone = 0;
  for (int count = 0; count < 5000; ++count) {
    const double rate = random.chance(0.1) ? 0 : 2200 * random.unit();
    const double length = 0.1 + random.unit();
    const LinkStep step = queue.advance(rate, length);
    BOOST_REQUIRE(step.sent <= 1000 && step.loss >= 0 && step.loss < 1 && step.waiting <= 2000);
    offered += rate * length;
    gone += (step.sent + step.dropped) * length;
  }
  BOOST_CHECK_CLOSE(gone + queue.backlog(), offered, 1e-9);
}

BOOST_AUTO_TEST_CASE(a_quantile_of_delay_weighs_by_traffic) {
  DelayHistogram delays;
  BOOST_TEST(delays.quantile(0.99) == 0);
  delays.add(0.001, 985);
  delays.add(0.004, 10);
  delays.add(0.020, 5);
  BOOST_CHECK_CLOSE(delays.quantile(0.5), 0.001, 0.51);
  BOOST_CHECK_CLOSE(delays.quantile(0.99), 0.004, 0.51);
  BOOST_CHECK_CLOSE(delays.quantile(0.999), 0.020, 0.51);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::scenario
