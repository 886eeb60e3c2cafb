// The queue: its order, and which classes it sets aside and reopens.
#include <boost/test/unit_test.hpp>

#include "core/fleet/queue.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

Wants wanting(const Demand& demand, std::int32_t priority = 0, std::int32_t tasks = 1) {
  return {
      std::make_shared<JobSpec>(JobSpec{.priority = priority, .tasks = tasks, .demand = demand})};
}

Miss miss_by(Obstacle obstacle) {
  Miss miss{.obstacle = obstacle};
  miss.tally.at(static_cast<std::size_t>(obstacle)) = 1;
  return miss;
}

BOOST_AUTO_TEST_SUITE(queue)

BOOST_AUTO_TEST_CASE(jobs_leave_by_priority_then_age_across_classes) {
  Queue waiting;
  waiting.update(1, wanting(demand_for({1}, {}), std::numeric_limits<std::int32_t>::min()));
  waiting.update(2, wanting(demand_for({2}, {})));
  waiting.update(3, wanting(demand_for({1}, {})));
  waiting.update(4, wanting(demand_for({2}, {}), 5));
  std::vector<JobId> order;
  while (waiting.has_work()) {
    order.push_back(waiting.take(1).first);
  }
  BOOST_TEST(order == (std::vector<JobId>{4, 2, 3, 1}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(one_miss_sets_a_class_aside_until_what_it_lacks_grows) {
  Queue waiting;
  for (JobId job = 1; job <= 1000; ++job) {
    waiting.update(job, wanting(demand_for({1}, {})));
  }
  waiting.put_back(waiting.take(1).first, miss_by(Obstacle::cpu));
  BOOST_TEST(!waiting.has_work());
  BOOST_TEST(waiting.close().size() == 1000);

  waiting.offer(only(Relief::cards) | only(Relief::channel));
  BOOST_TEST(!waiting.has_work());
  waiting.offer(only(Relief::cpu));
  BOOST_REQUIRE(waiting.has_work());
  waiting.put_back(waiting.take(1).first, miss_by(Obstacle::cpu));
  BOOST_TEST(!waiting.has_work());
  BOOST_TEST(waiting.close().empty());  // The same reason is no news.

  waiting.offer(only(Relief::fleet));
  waiting.put_back(waiting.take(1).first, miss_by(Obstacle::small_cpu));
  BOOST_TEST(waiting.close().size() == 1000);
  waiting.offer(only(Relief::cpu));
  BOOST_TEST(!waiting.has_work());
}

BOOST_AUTO_TEST_CASE(classes_sleep_on_once_the_room_is_taken_but_not_if_it_is_left) {
  Queue waiting;
  for (JobId job = 1; job <= 3; ++job) {
    waiting.update(job, wanting(demand_for({static_cast<std::int64_t>(job)}, {})));
    waiting.put_back(waiting.take(1).first, miss_by(Obstacle::cpu));
  }
  waiting.close();
  for (const bool taken : {true, false}) {
    waiting.offer(only(Relief::cpu));
    waiting.put_back(waiting.take(1).first, 1, "default");
    waiting.offer(taken ? Reliefs{} : only(Relief::cpu));
    waiting.close();
    BOOST_TEST(waiting.has_work() == !taken);
  }
}

BOOST_AUTO_TEST_CASE(large_job_is_taken_in_parts_with_its_retries_first) {
  Queue waiting;
  Wants wants = wanting(demand_for({1}, {}), 0, 100'000);
  wants.first_untouched = 10;
  wants.changes = {{4, 3}, {2, 2}, {4, 0}};
  waiting.update(1, wants);
  BOOST_TEST((waiting.take(3).second.attempts == std::vector<AttemptId>{{2, 2}, {10, 1}, {11, 1}}));
  waiting.put_back(1, 2, "default");
  BOOST_TEST((waiting.take(1).second.attempts == std::vector<AttemptId>{{11, 1}}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
