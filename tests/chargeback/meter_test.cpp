// Own and borrowed use, in cases small enough to work out by hand.
#include "chargeback/meter.hpp"

#include <fmt/format.h>
#include <boost/test/unit_test.hpp>

namespace weir::chargeback {
BOOST_AUTO_TEST_SUITE(meter)

namespace {

using namespace std::chrono_literals;

Amounts gpus(std::int64_t cards) {
  return {{"gpu", cards * whole_card.count}};
}

Meter meter_with(const std::vector<PoolSpec>& pools, std::int64_t fleet = 100) {
  Meter meter;
  meter.set_reservations({PoolTree{pools}, gpus(fleet)});
  return meter;
}

/// In card-hours: "/pool own+borrowed (the same for its subtree)", joined by commas.
std::string hours(const Meter& meter) {
  const auto text = [](const Use& use) {
    constexpr double card_hour = 1000 * 3600e6;
    return fmt::format("{:g}+{:g}", static_cast<double>(use.own) / card_hour,
                       static_cast<double>(use.borrowed) / card_hour);
  };
  std::vector<std::string> rows;
  for (const Charge& charge : meter.charges()) {
    rows.push_back(
        fmt::format("{} {} ({})", charge.pool, text(charge.direct), text(charge.subtree)));
  }
  return fmt::format("{}", fmt::join(rows, ", "));
}

}  // namespace

BOOST_AUTO_TEST_CASE(an_idle_hour_does_not_pay_for_a_busy_one) {
  Meter meter = meter_with({{"/a", gpus(2)}});
  meter.run_for(1h);
  meter.book("/a", gpus(1), 4);
  meter.run_for(1h);
  meter.book("/a", gpus(1), -3);
  meter.run_for(30min);
  BOOST_CHECK_EQUAL(hours(meter), "/ 0+0 (2.5+2), /a 2.5+2 (2.5+2)");
}

BOOST_AUTO_TEST_CASE(what_a_child_borrows_from_a_sibling_is_its_parents_own) {
  Meter meter = meter_with({{"/ml/a", gpus(2)}, {"/ml/b", gpus(3)}});
  meter.book("/ml/a", gpus(6), 1);
  meter.run_for(1h);
  BOOST_CHECK_EQUAL(hours(meter), "/ 0+0 (5+1), /ml 0+0 (5+1), /ml/a 2+4 (2+4)");
}

BOOST_AUTO_TEST_CASE(the_jobs_of_an_inner_pool_own_what_its_children_do_not) {
  Meter meter = meter_with({{"/ml", gpus(8)}, {"/ml/a", gpus(5)}});
  meter.book("/ml", gpus(4), 1);
  meter.book("", gpus(1), 1);
  meter.book("/", gpus(1), 1);
  meter.run_for(1h);
  BOOST_CHECK_EQUAL(hours(meter), "/ 0+2 (6+0), /ml 3+1 (4+0)");
}

BOOST_AUTO_TEST_CASE(reservations_beyond_the_fleet_shrink_in_proportion) {
  Meter meter = meter_with({{"/a", gpus(6)}, {"/b", gpus(2)}}, 4);
  meter.book("/a", gpus(4), 1);
  meter.run_for(1h);
  BOOST_CHECK_EQUAL(hours(meter), "/ 0+0 (4+0), /a 3+1 (3+1)");
}

BOOST_AUTO_TEST_CASE(a_reload_moves_running_work_from_then_on) {
  Meter meter = meter_with({{"/ml/a", gpus(3)}});
  meter.book("/ml/a", gpus(4), 1);
  meter.run_for(1h);
  meter.set_reservations({PoolTree{std::vector<PoolSpec>{{"/ml", gpus(2)}}}, gpus(100)});
  meter.run_for(2h);
  meter.book("/ml/a", gpus(4), -1);
  meter.run_for(1h);
  BOOST_CHECK_EQUAL(hours(meter), "/ 0+0 (7+5), /ml 4+4 (7+5), /ml/a 3+1 (3+1)");
}

BOOST_AUTO_TEST_CASE(with_no_pool_above_it_a_name_stays_and_owns_nothing) {
  Meter meter = meter_with({});
  meter.book("/a/b", gpus(1), 1);
  meter.book("/a-b", gpus(2), 1);
  meter.run_for(1h);
  BOOST_CHECK_EQUAL(hours(meter), "/ 0+0 (0+3), /a 0+0 (0+1), /a/b 0+1 (0+1), /a-b 0+2 (0+2)");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir::chargeback
