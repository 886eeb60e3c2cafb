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

struct Waiting {
  /// Takes the first job, which then finds no place.
  void miss(Obstacle obstacle) {
    const Setback setback{{.reason = reason_of(obstacle)}, reliefs_of(obstacle)};
    waiting.put_back(waiting.take(), setback);
  }

  /// Takes the first job, and places so many of its tasks.
  JobId place(std::size_t tasks) {
    const JobId job = waiting.take();
    waiting.put_back(job, waiting.order_of(job, tasks).attempts, "default", {});
    return job;
  }

  Pools pools;
  Context context{.policy = std::make_shared<const Policy>()};
  Queue waiting{pools, context};
};

BOOST_FIXTURE_TEST_SUITE(queue, Waiting)

BOOST_AUTO_TEST_CASE(jobs_leave_by_priority_then_age_across_classes) {
  waiting.update(1, wanting(demand_for({1}, {}), std::numeric_limits<std::int32_t>::min()));
  waiting.update(2, wanting(demand_for({2}, {})));
  waiting.update(3, wanting(demand_for({1}, {})));
  waiting.update(4, wanting(demand_for({2}, {}), 5));
  std::vector<JobId> order;
  while (waiting.has_work()) {
    order.push_back(place(1));
  }
  BOOST_TEST(order == (std::vector<JobId>{4, 2, 3, 1}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(one_miss_sets_a_class_aside_until_what_it_lacks_grows) {
  for (JobId job = 1; job <= 1000; ++job) {
    waiting.update(job, wanting(demand_for({1}, {})));
  }
  miss(Obstacle::cpu);
  BOOST_TEST(!waiting.has_work());
  BOOST_TEST(waiting.close().size() == 1000);

  waiting.offer(only(Relief::cards) | only(Relief::channel));
  BOOST_TEST(!waiting.has_work());
  waiting.offer(only(Relief::cpu));
  BOOST_REQUIRE(waiting.has_work());
  miss(Obstacle::cpu);
  BOOST_TEST(!waiting.has_work());
  BOOST_TEST(waiting.close().empty());  // The same reason is no news.

  waiting.offer(only(Relief::fleet));
  miss(Obstacle::small_cpu);
  BOOST_TEST(waiting.close().size() == 1000);
  waiting.offer(only(Relief::cpu));
  BOOST_TEST(!waiting.has_work());
}

BOOST_AUTO_TEST_CASE(classes_sleep_on_once_the_room_is_taken_but_not_if_it_is_left) {
  for (JobId job = 1; job <= 3; ++job) {
    waiting.update(job, wanting(demand_for({static_cast<std::int64_t>(job)}, {})));
    miss(Obstacle::cpu);
  }
  waiting.close();
  for (const bool taken : {true, false}) {
    waiting.offer(only(Relief::cpu));
    place(1);
    waiting.offer(taken ? Reliefs{} : only(Relief::cpu));
    waiting.close();
    BOOST_TEST(waiting.has_work() == !taken);
  }
}

BOOST_AUTO_TEST_CASE(large_job_is_taken_in_parts_with_its_retries_first) {
  Wants wants = wanting(demand_for({1}, {}), 0, 100'000);
  wants.first_untouched = 10;
  wants.changes = {{4, 3}, {2, 2}, {4, 0}};
  waiting.update(1, wants);
  BOOST_TEST((waiting.order_of(1, 3).attempts == std::vector<AttemptId>{{2, 2}, {10, 1}, {11, 1}}));
  place(2);
  BOOST_TEST((waiting.order_of(1, 1).attempts == std::vector<AttemptId>{{11, 1}}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
